"""Train an estimator on many training sets, and split its error."""

from biasvar.resampling._terms import (
    NoisyDecomposition,
    bootstrap_predictions,
    decompose_estimator,
    decompose_simulation,
    intervals,
)

__all__ = [
    "NoisyDecomposition",
    "bootstrap_predictions",
    "decompose_estimator",
    "decompose_simulation",
    "intervals",
]
