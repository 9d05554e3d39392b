"""Split the error of many models into bias and variance. NumPy only."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from biasvar._types import Floats
from biasvar.uncertainty import Interval, margin, positive

if TYPE_CHECKING:
    from biasvar.plots.results import Display
    from biasvar.resampling.halves import Estimate

LOSSES = ("squared", "zero_one", "brier", "log", "poisson")
ON_PROBABILITIES = ("brier", "log")
FLOOR = 1e-15
"""A probability or rate below this is raised to it, since the logarithm of 0 is infinite."""


@dataclass(frozen=True, eq=False, kw_only=True)
class _Terms:
    sampling: str = ""
    """From ``decompose_estimator``: ``"halves"`` or ``"bootstrap"``."""
    notes: tuple[str, ...] = ()
    """What was done that the caller did not ask for, in plain sentences."""
    _weights: Floats | None = field(default=None, repr=False)
    by_model: dict[str, Floats] = field(default_factory=dict, repr=False)
    """What each model adds to each term, as a mean over the points."""
    _estimate: "Estimate | None" = field(default=None, repr=False)

    def interval(self, term: str, groups: ArrayLike | None = None) -> Interval:
        """A term and its 95% interval, over the luck of the points and of the models.

        By default ``decompose_estimator`` also allows for the luck of the training table.

        Parameters
        ----------
        term : {"error", "bias", "variance"}
            Under 0-1 loss also ``"net_variance"``.
        groups : array of shape (points,), optional
            Points that share a value count as one.

        Returns
        -------
        Interval
            A named tuple of ``value``, ``low`` and ``high``.

        Examples
        --------
        >>> bias = decompose([[7, 1], [9, 3]], truth=[5, 2]).interval("bias")
        >>> bias.value, bool(bias.low < bias.value < bias.high)
        (4.5, True)
        """
        term = "bias" if term == "squared_bias" and hasattr(self, term) else term
        if term not in self.by_model:
            raise ValueError(f"term must be one of {', '.join(self.by_model)}, not {term!r}")
        if self._estimate is not None:
            return self._estimate.interval(term, self._weights, groups)
        value = getattr(self, term)
        width = margin(getattr(self, f"point_{term}"), self.by_model[term], self._weights, groups)
        if term == "net_variance":
            return Interval(value, value - width, value + width)
        return positive(value, width, 1 if isinstance(self, ZeroOneDecomposition) else np.inf)

    def plot(self, ax: Any = None) -> "Display":
        """Draw the terms with their intervals.

        Parameters
        ----------
        ax : Matplotlib axes, optional
            By default a new figure is made.

        Returns
        -------
        Display
            With ``figure_`` and ``ax_``, as in scikit-learn.
        """
        from biasvar.plots.results import plot_decomposition

        return plot_decomposition(cast("Decomposition", self), ax)


@dataclass(frozen=True, eq=False)
class SquaredDecomposition(_Terms):
    """``error = bias + variance``, at each point and on average. ``bias`` is the squared bias."""

    n_models: int
    error: float
    bias: float
    variance: float
    mean_prediction: Floats = field(repr=False)
    point_error: Floats = field(repr=False)
    point_bias: Floats = field(repr=False)
    point_variance: Floats = field(repr=False)

    @property
    def squared_bias(self) -> float:
        return self.bias

    @property
    def point_squared_bias(self) -> Floats:
        return self.point_bias

    @property
    def rms_bias(self) -> float:
        """The bias in the target's units, as Kammerer, Kronberger and Winkler report it."""
        return float(np.sqrt(self.bias))

    @property
    def corrected_variance(self) -> float:
        """The unbiased estimate, over M - 1 in place of M. NaN for a single model."""
        return self.variance + self._variance_of_mean

    @property
    def corrected_squared_bias(self) -> float:
        """``bias`` less the scatter of the mean of M models. It can be negative."""
        return self.bias - self._variance_of_mean

    @property
    def _variance_of_mean(self) -> float:
        if self._estimate is not None:  # it takes no mean of models, so nothing needs correcting
            return 0
        return self.variance / (self.n_models - 1) if self.n_models > 1 else float("nan")


@dataclass(frozen=True, eq=False)
class ZeroOneDecomposition(_Terms):
    """``error = bias + net_variance`` (Domingos 2000), at each point and on average.

    ``net_variance = harmful_variance - helpful_variance``: dissent from a right vote, less dissent
    for the true label from a wrong one.
    """

    n_models: int
    error: float
    bias: float
    variance: float
    net_variance: float
    majority_vote: NDArray[Any] = field(repr=False)
    point_error: Floats = field(repr=False)
    point_bias: Floats = field(repr=False)
    point_variance: Floats = field(repr=False)
    point_net_variance: Floats = field(repr=False)
    harmful_variance: float = float("nan")
    helpful_variance: float = float("nan")
    point_harmful_variance: Floats | None = field(default=None, repr=False)
    point_helpful_variance: Floats | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class BregmanDecomposition(_Terms):
    """``error = bias + variance`` under Brier, log or Poisson loss. ``bias`` holds the noise."""

    n_models: int
    error: float
    bias: float
    variance: float
    clipped: int
    """How many of the predicted values were raised to ``FLOOR``."""
    centre: Floats = field(repr=False)
    point_error: Floats = field(repr=False)
    point_bias: Floats = field(repr=False)
    point_variance: Floats = field(repr=False)


Decomposition = SquaredDecomposition | ZeroOneDecomposition | BregmanDecomposition


@overload
def decompose(
    predictions: ArrayLike,
    truth: ArrayLike,
    loss: Literal["squared"] = "squared",
    sample_weight: ArrayLike | None = None,
) -> SquaredDecomposition: ...
@overload
def decompose(
    predictions: ArrayLike,
    truth: ArrayLike,
    loss: Literal["zero_one"],
    sample_weight: ArrayLike | None = None,
) -> ZeroOneDecomposition: ...
@overload
def decompose(
    predictions: ArrayLike, truth: ArrayLike, loss: str, sample_weight: ArrayLike | None = None
) -> Decomposition: ...
def decompose(
    predictions: ArrayLike,
    truth: ArrayLike,
    loss: str = "squared",
    sample_weight: ArrayLike | None = None,
) -> Decomposition:
    """Split the mean loss of many models into bias and variance.

    Parameters
    ----------
    predictions : array of shape (models, points)
        Brier and log loss take probabilities, of shape (models, points, classes). Under the other
        losses a third axis holds the columns of a target, and each term is the mean over them.
    truth : array of shape (points,)
        Under 0-1 loss, numbers or text; a tied vote goes to the label that sorts first. Under
        Brier and log loss it indexes the classes.
    loss : {"squared", "zero_one", "brier", "log", "poisson"}
        Brier loss is summed over the classes. For two, that is twice ``brier_score_loss``.
    sample_weight : array of shape (points,), optional

    Returns
    -------
    Decomposition
        It has ``error``, ``bias`` and ``variance``, each also per point as in ``point_bias``, and
        the methods ``interval(term)`` and ``plot()``.

    Raises
    ------
    ValueError
        For wrong shapes, and for missing or infinite values.

    Examples
    --------
    >>> d = decompose([[7], [9]], truth=[5])
    >>> d.error, d.bias, d.variance
    (10.0, 9.0, 1.0)
    """
    check_loss(loss)
    try:
        stack = np.asarray(predictions)
    except ValueError as error:
        raise ValueError("predictions must have the same length for every model") from error
    target = np.asarray(truth)
    if loss in ON_PROBABILITIES:
        if stack.ndim != 3 or stack.size == 0:
            raise ValueError(
                f"{loss} loss needs probabilities of shape (models, points, classes), "
                f"not {stack.shape}"
            )
    elif stack.size == 0 or not (stack.ndim == 2 or (stack.ndim, target.ndim) == (3, 2)):
        raise ValueError(f"predictions must have shape (models, points), not {stack.shape}")
    if loss in ON_PROBABILITIES or stack.ndim == 2:
        target = _per_point(target, "truth", stack.shape[:2])
    elif target.shape != stack.shape[1:]:
        raise ValueError(f"truth has shape {target.shape}, and each model's has {stack.shape[1:]}")
    weights = _weights(sample_weight, stack.shape[:2])
    if loss == "zero_one":
        return _zero_one(_labels(stack, "predictions"), _labels(target, "truth"), weights)
    stack = _numbers(stack, "predictions")
    if loss == "squared":
        return _squared(stack, _numbers(target, "truth"), weights)
    if loss == "poisson":
        return _poisson(stack, _numbers(target, "truth"), weights)
    return _probabilities(stack, target, loss, weights)


def check_loss(loss: str) -> None:
    if loss not in LOSSES:
        raise ValueError(f"loss must be one of {LOSSES}, not {loss!r}")


def _averages(weights: Floats | None, **terms: NDArray[Any]) -> dict[str, Any]:
    """The fields of a result, from each term as an array (models or 1, points[, columns])."""
    fields: dict[str, Any] = {"n_models": len(terms["error"]), "_weights": weights}
    by_model = fields["by_model"] = {}
    for name, values in terms.items():
        cells = values.mean(axis=2) if values.ndim == 3 else values
        fields[f"point_{name}"] = cells.mean(axis=0)
        fields[name] = float(np.average(fields[f"point_{name}"], weights=weights))
        by_model[name] = cells.mean(axis=1) if weights is None else cells @ weights / weights.sum()
    # A model moves the bias by what it adds to the error and not to the variance.
    by_model["bias"] = by_model["error"] - by_model.get("net_variance", by_model["variance"])
    return fields


def _squared(stack: Floats, truth: Floats, weights: Floats | None) -> SquaredDecomposition:
    with np.errstate(over="ignore", invalid="ignore"):
        # Residuals first, so that a large common offset costs no digits.
        residuals = stack - truth
        bias = residuals.mean(axis=0)
        fields = _averages(
            weights,
            error=residuals**2,
            bias=bias[None] ** 2,
            variance=(residuals - bias) ** 2,
        )
    if not np.isfinite(fields["error"]):
        raise ValueError("the squared errors overflow; rescale the predictions and the truth")
    return SquaredDecomposition(mean_prediction=truth + bias, **fields)


def _probabilities(
    stack: Floats, labels: NDArray[Any], loss: str, weights: Floats | None
) -> BregmanDecomposition:
    classes = np.arange(stack.shape[2])
    if labels.dtype.kind not in "biufO" or not np.isin(labels, classes).all():
        raise ValueError(
            f"under {loss} loss truth must index the classes, as whole numbers from 0 to "
            f"{classes[-1]}; np.searchsorted(model.classes_, labels) gives them"
        )
    improper = (stack.min(axis=2) < 0) | (abs(stack.sum(axis=2) - 1) > 1e-3)
    _refuse(improper, "predictions", "not probabilities that add up to 1")
    hot, clipped = labels[:, None] == classes, 0
    if loss == "brier":
        centre = stack.mean(axis=0)
        pairs = (stack - hot, (centre - hot)[None], stack - centre)
        terms = [np.einsum("mpc,mpc->mp", gap, gap) for gap in pairs]
    else:
        clipped, logs = int(np.sum(stack < FLOOR)), np.maximum(stack, FLOOR)
        logs = np.log(logs / logs.sum(axis=2, keepdims=True))
        middle = logs.mean(axis=0)
        middle -= np.logaddexp.reduce(middle, axis=1, keepdims=True)
        centre = np.exp(middle)
        terms = [-logs[:, hot], -middle[hot][None], np.sum(centre * (middle - logs), axis=2)]
    return _bregman(terms, centre, clipped, weights)


def _poisson(stack: Floats, counts: Floats, weights: Floats | None) -> BregmanDecomposition:
    for name, values in (("predictions", stack), ("truth", counts)):
        _refuse(values < 0, name, "negative, which Poisson loss does not allow")

    def deviance(y: Floats, rate: Floats) -> Floats:
        return 2 * (y * np.log(np.where(y > 0, y, 1) / rate) - y + rate)

    rates = np.maximum(stack, FLOOR)
    centre = np.exp(np.log(rates).mean(axis=0))
    terms = [deviance(counts, rates), deviance(counts, centre)[None], deviance(centre, rates)]
    return _bregman(terms, centre, int(np.sum(stack < FLOOR)), weights)


def _bregman(
    terms: list[Floats], centre: Floats, clipped: int, weights: Floats | None
) -> BregmanDecomposition:
    # Rounding can leave a divergence a hair below zero.
    error, bias, variance = (np.maximum(term, 0) for term in terms)
    fields = _averages(weights, error=error, bias=bias, variance=variance)
    if clipped:
        fields["notes"] = (f"{clipped:,} predicted value(s) below {FLOOR:g} were raised to it.",)
    return BregmanDecomposition(clipped=clipped, centre=centre, **fields)


def _zero_one(
    stack: NDArray[Any], truth: NDArray[Any], weights: Floats | None
) -> ZeroOneDecomposition:
    if (stack.dtype.kind == "U") != (truth.dtype.kind == "U"):
        raise ValueError("predictions and truth must both be text labels, or both be numbers")
    if stack.dtype.kind == "f" and np.any((stack % 1 != 0) & ~np.isin(stack, truth)):
        raise ValueError(
            "0-1 loss needs class labels, but the predictions are continuous, like those of a "
            "regressor or of predict_proba; use loss='squared' for these"
        )
    vote = _majority(stack)
    wrong, biased = stack != truth, vote != truth
    # Where the vote is wrong, only a dissent for the true label helps.
    harmful, helpful = wrong & ~biased, ~wrong & biased
    fields = _averages(
        weights,
        error=wrong,
        bias=biased[None],
        variance=stack != vote,
        net_variance=harmful.astype(np.int8) - helpful,
        harmful_variance=harmful,
        helpful_variance=helpful,
    )
    return ZeroOneDecomposition(majority_vote=vote, **fields)


def _majority(stack: NDArray[Any]) -> NDArray[Any]:
    labels = np.unique(stack)
    most = np.zeros(stack.shape[1:], int)
    vote = np.full(stack.shape[1:], labels[0], labels.dtype)
    for label in labels:
        count = np.count_nonzero(stack == label, axis=0)
        vote[count > most] = label
        most = np.maximum(most, count)
    return vote


def _per_point(values: ArrayLike, name: str, shape: tuple[int, ...]) -> NDArray[Any]:
    array = np.asarray(values)
    if array.shape not in ((shape[1],), (shape[1], 1)):
        hint = "; are the predictions transposed?" if array.shape == shape[:1] else ""
        raise ValueError(
            f"{name} has shape {array.shape}, but predictions of shape (models, points) = {shape} "
            f"need ({shape[1]},){hint}"
        )
    return array.ravel()


def _weights(sample_weight: ArrayLike | None, shape: tuple[int, ...]) -> Floats | None:
    if sample_weight is None:
        return None
    weights = _numbers(_per_point(sample_weight, "sample_weight", shape), "sample_weight")
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError("sample_weight must not be negative, nor zero everywhere")
    return weights / float(weights.max())


def _numbers(array: NDArray[Any], name: str) -> Floats:
    try:
        if array.dtype.kind not in "biufO":
            raise TypeError
        numbers = array.astype(float, copy=False)
    except (TypeError, ValueError):
        raise ValueError(
            f"{name} must be real numbers; for class labels use loss='zero_one'"
        ) from None
    _refuse(~np.isfinite(numbers), name)
    return numbers


def _labels(array: NDArray[Any], name: str) -> NDArray[Any]:
    if array.dtype.kind == "O":
        text = np.vectorize(lambda label: isinstance(label, str))(array)
        if not text.any():
            return _numbers(array, name)
        _refuse(~text, name, "missing or not text like the rest")
    if array.dtype.kind in "OST":
        return np.array(array.tolist(), dtype=str)
    if array.dtype.kind == "f":
        _refuse(~np.isfinite(array), name)
    return array


def _refuse(bad: NDArray[np.bool_], name: str, why: str = "not finite (NaN or infinite)") -> None:
    if bad.any():
        first, of_models = np.argwhere(bad)[0], name == "predictions"
        where = f"model {first[0]}, point {first[1]}" if of_models else f"point {first[0]}"
        raise ValueError(f"{bad.sum():,} value(s) in {name} are {why}; the first is at {where}")
