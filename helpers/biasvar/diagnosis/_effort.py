"""How many fits a diagnosis spends."""

import math
from typing import NamedTuple

from biasvar.diagnosis._folds import ENOUGH_TEST_ROWS, FOLDS, train_rows
from biasvar.diagnosis._trial import Trial

_VERY_LARGE = 100_000


class Effort(NamedTuple):
    """How many fits each fold gets."""

    draws: int
    """Of ``samples.Draw``, for the terms."""
    small_pairs: int
    """At each of the learning curve's smaller sizes."""
    averaged_pairs: int
    """Pairs of halves whose models the remedy of averaging takes. The draws' own pairs count."""
    far_settings: bool
    """Whether a setting is tried at more than the nearest value on each side."""

    @classmethod
    def of(cls, rounds: int, trial: Trial) -> "Effort":
        if train_rows(trial.folds) > _VERY_LARGE:
            draws = math.ceil(rounds / 20)
            return cls(draws, 1, draws, far_settings=False)
        # A large table has fewer folds, but each gets no more draws than one of five would.
        folds = FOLDS if len(trial.tested) >= ENOUGH_TEST_ROWS else len(trial.folds)
        draws = math.ceil(rounds / 2 / folds)
        return cls(draws, math.ceil(draws / 2), max(draws, min(rounds // 2, 5)), far_settings=True)
