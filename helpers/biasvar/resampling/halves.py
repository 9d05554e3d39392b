"""Bias and variance from one table. ``docs/estimation.md`` states the method as equations.

Samples of one table share rows, so their models agree too well, and variance passes for bias. Two
halves with no row in common are independent: half their models' squared difference is the true
variance at half the rows. The ratio of the variance at all the rows to that comes from a second
measurement, which can be made at both sizes: a model's sensitivity to losing some of its rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from biasvar._common.types import Floats, Rows
from biasvar.decomposition import FLOOR, decompose
from biasvar.resampling import constants
from biasvar.resampling.votes import kinds_of_variance
from biasvar.uncertainty import Interval, is_heavy_tailed, margin, positive


class Stacks(NamedTuple):
    """The predictions (models, test rows[, classes]) of the models of ``samples.Draw``."""

    whole: NDArray[Any]
    first: NDArray[Any]
    second: NDArray[Any]
    first_trimmed: NDArray[Any]
    second_trimmed: NDArray[Any]
    whole_trimmed: NDArray[Any]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The test rows, and the loss by which predictions of them are evaluated."""

    truth: NDArray[Any]
    loss: str
    train_rows: int
    folds: Rows | None = None
    """The fold of each test row, where each fold has models of its own."""

    def losses(self, stack: NDArray[Any]) -> Floats:
        return np.array([decompose(one[None], self.truth, self.loss).point_error for one in stack])

    def pair_variances(self, ones: NDArray[Any], others: NDArray[Any]) -> Floats:
        """For each pair of models and each row: the variance that the two of them show."""
        pairs = (np.stack(pair) for pair in zip(ones, others, strict=True))
        return np.array([2 * decompose(p, self.truth, self.loss).point_variance for p in pairs])

    def count_clipped(self, stack: NDArray[Any]) -> int:
        """How many predicted values are too small to have a logarithm, if the loss takes one."""
        return int(np.sum(stack < FLOOR)) if self.loss in ("log", "poisson") else 0

    def margin(self, points: Floats, weights: Floats, units: ArrayLike | None) -> float:
        """The margin of error of a mean over test rows, widened for the training rows' share."""
        inflation = 1 + constants.TRAINING_ROW_SHARE * len(self.truth) / self.train_rows
        return margin(points, (), weights, units) * float(np.sqrt(inflation))


@dataclass(frozen=True, eq=False)
class Estimate:
    """The components at one size of training set, at each test row and over any set of them."""

    evaluation: Evaluation
    errors: Floats
    """(models, rows): the losses of models of this size."""
    pair_variances: Floats
    """(pairs, rows): the variance of models that share no training row."""
    parts: dict[str, Floats]
    """Each kind of variance at each row, at the size of those models."""
    half: "Estimate | None" = None
    """The components at half this size, if the pairs are of that size."""
    sensitivities: tuple[Floats, Floats] | None = field(default=None, repr=False)
    """(pairs, rows): how far trimming moves a model of half this size, and one of this size."""

    @classmethod
    def of_pairs(
        cls,
        evaluation: Evaluation,
        first: NDArray[Any],
        second: NDArray[Any],
        others: Sequence[NDArray[Any]] = (),
    ) -> Self:
        """The components at the size of the pairs' own samples.

        Under 0-1 loss the ``others``, models of similar sizes, join the vote. Without them the net
        variance is zero for one pair, and about three quarters of its true size for three.
        """
        both = np.concatenate([first, second])
        pair_variances = evaluation.pair_variances(first, second)
        if evaluation.loss == "zero_one":
            voters = np.concatenate([both, *others])
            parts = kinds_of_variance(both, voters, evaluation.truth, pair_variances.mean())
        else:
            parts = {"variance": _point_variance(evaluation, both, pair_variances)}
        return cls(evaluation, evaluation.losses(both), pair_variances, parts)

    @classmethod
    def of_whole(cls, evaluation: Evaluation, stacks: Stacks) -> Self:
        """The components at all the training rows."""
        others = (stacks.whole, stacks.first_trimmed, stacks.second_trimmed, stacks.whole_trimmed)
        half = cls.of_pairs(evaluation, stacks.first, stacks.second, others)
        at_half = evaluation.pair_variances(stacks.first, stacks.first_trimmed)
        at_half += evaluation.pair_variances(stacks.second, stacks.second_trimmed)
        in_turn = stacks.whole[np.arange(len(stacks.first)) % len(stacks.whole)]
        sensitivities = at_half / 2, evaluation.pair_variances(in_turn, stacks.whole_trimmed)
        errors = evaluation.losses(stacks.whole)
        return cls(evaluation, errors, half.pair_variances, half.parts, half, sensitivities)

    @property
    def share_of_error(self) -> str:
        """The kind of variance that adds up to the error with the bias."""
        return "net_variance" if self.evaluation.loss == "zero_one" else "variance"

    def points(self, weights: Floats) -> dict[str, Floats]:
        """The components at each row. As an estimate, the bias can be negative at a row."""
        weights = weights / weights.sum()
        ratio = min(self._ratio(weights)[0], self._largest_ratio(weights))
        found = {name: ratio * part for name, part in self.parts.items()}
        error = self.errors.mean(axis=0)
        return {"error": error, "bias": error - found[self.share_of_error], **found}

    def terms(self, weights: Floats, units: ArrayLike | None = None) -> dict[str, Interval]:
        """The components over the rows that have weight. The intervals allow for another table."""
        weights = weights / weights.sum()
        points = self.points(weights)
        value = {name: float(at_rows @ weights) for name, at_rows in points.items()}
        by_row = self._ratio(weights)[1].mean(axis=0)
        # To first order, a component moves with its own rows and with the rows behind the ratio.
        moved = {name: points[name] + value[name] * by_row for name in self.parts}
        moved["error"] = points["error"]
        moved["bias"] = points["error"] - moved[self.share_of_error]
        of_step = 0 if self.half is None else constants.ERROR_OF_RATIO
        of_pairs = float(np.hypot(self._relative_margin_of_variance(weights), of_step))
        of_fits = {name: abs(value[name]) * of_pairs for name in self.parts}
        of_fits["error"] = self._margin_of_error(weights)
        of_fits["bias"] = float(np.hypot(of_fits["error"], of_fits[self.share_of_error]))

        most, found = 1.0 if self.evaluation.loss == "zero_one" else np.inf, {}
        for name in points:
            width = np.hypot(self.evaluation.margin(moved[name], weights, units), of_fits[name])
            if name == "net_variance":
                found[name] = Interval(value[name], value[name] - width, value[name] + width)
            else:
                found[name] = positive(max(value[name], 0), float(width), most)
        return self._bounded(found, weights)

    def interval(self, weights: Floats, term: str, units: ArrayLike | None) -> Interval:
        return self.terms(weights, units)[term]

    def is_heavy_tailed(self, weights: Floats) -> bool:
        """Whether a few rows dominate the error, under a loss that has no upper limit."""
        unbounded = self.evaluation.loss in ("squared", "poisson")
        return unbounded and is_heavy_tailed(self.errors.mean(axis=0)[weights > 0])

    def _ratio(self, weights: Floats) -> tuple[float, Floats]:
        """The variance at this size over that of the pairs.

        The array (pairs, rows) holds the influence of each pair and row on the ratio's logarithm.
        """
        variance = self.pair_variances.mean(axis=0) @ weights
        if variance == 0 or self.sensitivities is None:
            return 1, np.zeros(self.pair_variances.shape)
        # A model that trimming never moved tells nothing, and is taken to halve its variance.
        least = constants.LEAST_SENSITIVITY * variance
        at_half, at_whole = self.sensitivities[0] + least, self.sensitivities[1] + least / 2
        before, after = at_half.mean(axis=0) @ weights, at_whole.mean(axis=0) @ weights
        # A variance that falls faster than 1/rows is that of a model with few rows to spare, which
        # trimming moves more than its variance says. The root follows from least squares.
        change = after / before
        ratio, power = (change, 1) if change >= 0.5 else (np.sqrt(change / 2), 0.5)
        return float(ratio), power * (at_whole / after - at_half / before)

    def _largest_ratio(self, weights: Floats) -> float:
        """The ratio at which the variance leaves just enough of the error for the bias."""
        measured = self.parts[self.share_of_error] @ weights
        error = self.errors.mean(axis=0) @ weights
        bias = 0 if self.half is None else min(self.half.terms(weights)["bias"].low, error)
        return float((error - constants.LEAST_BIAS * bias) / measured) if measured > 0 else np.inf

    def _relative_margin_of_variance(self, weights: Floats) -> float:
        """The variance's margin as a share of it, from the choice of pairs and of the table."""
        variance = self.pair_variances.mean(axis=0) @ weights
        if variance == 0:
            return 0
        moved = self.pair_variances / variance + self._ratio(weights)[1]
        pairs = len(moved)
        folds = np.zeros(len(weights)) if self.evaluation.folds is None else self.evaluation.folds
        shares = [weights * (folds == fold) for fold in np.unique(folds[weights > 0])]
        by_fold = np.array([moved @ share / share.sum() for share in shares])
        if by_fold.size < 2:
            return 1
        if pairs > 1:  # Folds also differ by their test rows, which are counted elsewhere.
            by_fold = (by_fold - by_fold.mean(axis=1, keepdims=True)) * np.sqrt(pairs / (pairs - 1))
        of_table = by_fold.size / constants.PAIRS_IN_A_TABLE
        return margin([0, 0], by_fold.ravel()) * float(np.sqrt(1 + of_table))

    def _margin_of_error(self, weights: Floats) -> float:
        """Two halves differ in their errors as two tables of their size would."""
        if self.half is None:
            return margin([0, 0], self.errors @ weights)
        first, second = np.split(self.half.errors @ weights, 2)
        deviation = np.sqrt(np.mean((first - second) ** 2) / 2)
        return float(1.96 * deviation * min(self._ratio(weights)[0], np.sqrt(0.5)))

    def _bounded(self, found: dict[str, Interval], weights: Floats) -> dict[str, Interval]:
        """Intervals that allow for what the method assumes, and that stay within the error's."""
        error, bias, name = found["error"], found["bias"], self.share_of_error
        if self.half is not None and found[name].value > constants.LARGE_VARIANCE * error.value:
            # The bias may have stayed what it was at half the rows.
            stayed = min(self.half.terms(weights)["bias"].value, error.value)
            found["bias"] = bias._replace(high=max(bias.high, stayed))
            found[name] = found[name]._replace(low=min(found[name].low, error.value - stayed))
        at_half = float(self.parts["variance"] @ weights)
        if found["variance"].value > constants.GROWTH * at_half:
            low = min(found["variance"].low, constants.AFTER_PEAK * at_half)
            found["variance"] = found["variance"]._replace(low=low)
        if name == "net_variance":
            hidden, net = constants.ERROR_OF_VOTE * found["variance"].value, found[name]
            low = max(net.low, -found["variance"].high)
            found[name] = Interval(net.value, low, min(net.high + hidden, error.high))
            found["bias"] = found["bias"]._replace(low=max(bias.low - hidden, 0))
        else:
            for part in ("bias", "variance"):
                found[part] = found[part]._replace(high=min(found[part].high, error.high))
        if self.is_heavy_tailed(weights):
            return {term: one._replace(high=np.inf) for term, one in found.items()}
        return found


def _point_variance(evaluation: Evaluation, both: NDArray[Any], pair_variances: Floats) -> Floats:
    """The variance at each test row, at the size of the pairs' samples.

    A predicted probability of zero acts as a vote does, and one pair cannot tell the variance about
    a vote. The models together then give the variance, and the pairs only correct its size.
    """
    if not evaluation.count_clipped(both):
        return np.asarray(pair_variances.mean(axis=0))
    # The mean over an even choice of the pairs of models, a model with itself included.
    count = min(len(both) - 1, constants.MAX_PAIRINGS)
    shifts = np.unique(np.linspace(1, len(both) - 1, count).round().astype(int))
    among = np.mean(
        [evaluation.pair_variances(both, np.roll(both, s, axis=0)).mean() for s in shifts]
    )
    among *= (len(both) - 1) / len(both)
    scale = pair_variances.mean() / among if among > 0 else 1
    return scale * decompose(both, evaluation.truth, evaluation.loss).point_variance


def stacked(whole: Sequence[NDArray[Any]], draws: Sequence[Sequence[NDArray[Any]]]) -> Stacks:
    """The predictions of the fits to all rows, and of each draw's five, as arrays."""
    return Stacks(np.stack(whole), *(np.stack(models) for models in zip(*draws, strict=True)))
