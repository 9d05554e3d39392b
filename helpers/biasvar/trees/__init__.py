"""Decision trees: how a split is chosen, what a grown tree holds, and how it is cut back."""

from biasvar.trees.depths import decompose_depths, grow
from biasvar.trees.impurity import candidate_splits
from biasvar.trees.inspection import class_report, leaf_sizes, learning_scores, node_table
from biasvar.trees.plane import on_two_columns
from biasvar.trees.scoring import brier_losses
from biasvar.trees.task import classification_task, subsample

__all__ = [
    "brier_losses",
    "candidate_splits",
    "class_report",
    "classification_task",
    "decompose_depths",
    "grow",
    "leaf_sizes",
    "learning_scores",
    "node_table",
    "on_two_columns",
    "subsample",
]
