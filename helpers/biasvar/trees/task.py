"""A table as a classification task: numbered classes, and the score that suits them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import confusion_matrix

from biasvar.tables import is_classification
from biasvar.trees.scoring import FROM_COUNTS

MIN_CLASS_ROWS = 7
"""The fewest that leave a row for a test fifth, and one for each of five folds."""


@dataclass(frozen=True, eq=False)
class Task:
    """``y`` indexes ``classes``, which run from the commonest to the rarest."""

    X: pd.DataFrame
    y: NDArray[np.intp]
    classes: list[str]
    """Such as ``churn = Yes``."""
    notes: list[str]
    """A sentence of plain text for each assumption, and each set of rows that was left out."""

    @property
    def scoring(self) -> str:
        """scikit-learn's name for the F1 of the rarer of two classes, or the mean F1 of more."""
        return "f1" if len(self.classes) == 2 else "f1_macro"

    @property
    def score_name(self) -> str:
        return "F1" if len(self.classes) == 2 else "macro F1"

    def interval(self, truth: ArrayLike, predicted: ArrayLike, seed: int) -> tuple[float, ...]:
        """The score, and the ends of its 95% interval from resampling each class's rows."""
        confusion, score = confusion_matrix(truth, predicted), FROM_COUNTS[self.scoring]
        rows = confusion.sum(axis=1)
        rng = np.random.default_rng(seed)
        draws = rng.multinomial(rows, confusion / rows[:, None], size=(2000, len(rows)))
        ends = np.quantile([score(draw) for draw in draws], [0.025, 0.975])
        return float(score(confusion)), *ends.tolist()

    def lead(self, truth: Any, predicted: Any, rival: Any, seed: int) -> tuple[float, ...]:
        """Like ``interval``, for one score less a rival's. Each resample scores both models."""
        truth, k, score = np.asarray(truth), len(self.classes), FROM_COUNTS[self.scoring]
        cells = k * truth + np.array([predicted, rival])

        def difference(rows: NDArray[np.intp]) -> float:
            ours, theirs = (np.bincount(c[rows], minlength=k * k).reshape(k, k) for c in cells)
            return float(score(ours) - score(theirs))

        rng, groups = np.random.default_rng(seed), [np.flatnonzero(truth == c) for c in range(k)]
        draws = (np.concatenate([rng.choice(g, len(g)) for g in groups]) for _ in range(2000))
        ends = np.quantile(list(map(difference, draws)), [0.025, 0.975])
        return difference(np.concatenate(groups)), *ends.tolist()


def classification_task(X: pd.DataFrame, y: pd.Series, max_rows: int, seed: int) -> Task:
    """Number the classes of ``y``, leaving out those too small to split, and rows past a limit."""
    if not is_classification(y):
        raise ValueError(
            f"the target {y.name!r} is a quantity with {y.nunique():,} different values, and this "
            "notebook is about classification. Notebook 10 (10_your_own_model) handles regression. "
            f"If the values are labels, pass read_options={ {'dtype': {y.name: 'str'}} }"
        )
    notes = list(X.attrs.get("notes", []))
    if missing := X.attrs.get("rows_without_target"):
        notes.append(f"Rows without a target are left out: {missing:,}.")
    if len(y) > max_rows:
        notes.append(f"A random {max_rows:,} of the {len(y):,} rows are used; see max_rows.")
        rows = np.sort(np.random.default_rng(seed).choice(len(y), max_rows, replace=False))
        X, y = X.iloc[rows], y.iloc[rows]
    counts: Any = y.astype(str).value_counts().sort_index()
    counts = counts.sort_values(ascending=False, kind="stable")
    kept = counts.index[counts >= MIN_CLASS_ROWS]
    small = ", ".join(f"{label} ({n})" for label, n in counts[counts < MIN_CLASS_ROWS].items())
    if len(kept) < 2:
        raise ValueError(
            f"two classes of {y.name!r} need {MIN_CLASS_ROWS} rows each, to fill a test set and "
            f"five folds. Too small among the {len(y):,} rows used: {small or 'all but one'}"
        )
    if small:
        notes.append(f"Classes with fewer than {MIN_CLASS_ROWS} rows are left out: {small}.")
    codes = kept.get_indexer(y.astype(str))
    return Task(X[codes >= 0], codes[codes >= 0], [f"{y.name} = {c}" for c in kept], notes)
