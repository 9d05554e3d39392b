"""Split the error of many models into bias and variance. NumPy only."""

from dataclasses import dataclass, field
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class SquaredDecomposition:
    """``error = squared_bias + variance``, at each point and on average."""

    n_models: int
    error: float
    squared_bias: float
    variance: float
    mean_prediction: Floats = field(repr=False)
    point_error: Floats = field(repr=False)
    point_squared_bias: Floats = field(repr=False)
    point_variance: Floats = field(repr=False)

    @property
    def rms_bias(self) -> float:
        """The bias in the target's units, as Kammerer, Kronberger and Winkler report it."""
        return float(np.sqrt(self.squared_bias))

    @property
    def corrected_variance(self) -> float:
        """The unbiased estimate, over M - 1 in place of M. NaN for a single model."""
        return self.variance + self._variance_of_mean

    @property
    def corrected_squared_bias(self) -> float:
        """``squared_bias`` less the scatter of the mean of M models. It can be negative."""
        return self.squared_bias - self._variance_of_mean

    @property
    def _variance_of_mean(self) -> float:
        return self.variance / (self.n_models - 1) if self.n_models > 1 else float("nan")


@dataclass(frozen=True, eq=False)
class ZeroOneDecomposition:
    """``error = bias + net_variance`` (Domingos 2000), at each point and on average."""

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
) -> SquaredDecomposition | ZeroOneDecomposition: ...
def decompose(
    predictions: ArrayLike,
    truth: ArrayLike,
    loss: str = "squared",
    sample_weight: ArrayLike | None = None,
) -> SquaredDecomposition | ZeroOneDecomposition:
    """Split the mean loss of ``predictions`` (models, points) against ``truth`` (points,).

    ``loss`` is ``"squared"`` or ``"zero_one"``; ``sample_weight`` weights the points. Under 0-1
    loss the labels may be numbers or text, and a tied vote goes to the label that sorts first.
    Raises ValueError for wrong shapes and for missing or infinite values.
    """
    if loss not in ("squared", "zero_one"):
        raise ValueError(f"loss must be 'squared' or 'zero_one', not {loss!r}")
    try:
        stack = np.asarray(predictions)
    except ValueError as error:
        raise ValueError("predictions must have the same length for every model") from error
    if stack.ndim != 2 or stack.size == 0:
        raise ValueError(f"predictions must have shape (models, points), not {stack.shape}")
    target = _per_point(truth, "truth", stack.shape)
    weights = _weights(sample_weight, stack.shape)
    if loss == "squared":
        return _squared(_numbers(stack, "predictions"), _numbers(target, "truth"), weights)
    return _zero_one(_labels(stack, "predictions"), _labels(target, "truth"), weights)


def _squared(stack: Floats, truth: Floats, weights: Floats | None) -> SquaredDecomposition:
    with np.errstate(over="ignore", invalid="ignore"):
        # Residuals first, so that a large common offset costs no digits.
        residuals = stack - truth
        bias = residuals.mean(axis=0)
        points = (np.mean(residuals**2, axis=0), bias**2, np.mean((residuals - bias) ** 2, axis=0))
        error, squared_bias, variance = (float(np.average(p, weights=weights)) for p in points)
    if not np.isfinite(error):
        raise ValueError("the squared errors overflow; rescale the predictions and the truth")
    return SquaredDecomposition(len(stack), error, squared_bias, variance, truth + bias, *points)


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
    wrong, biased = np.mean(stack != truth, axis=0), (vote != truth).astype(float)
    variance = np.mean(stack != vote, axis=0)
    # Where the vote is wrong, only a dissent for the true label helps.
    net_variance = np.where(biased, -np.mean(stack == truth, axis=0), variance)
    points = (wrong, biased, variance, net_variance)
    error, bias, total, net = (float(np.average(p, weights=weights)) for p in points)
    return ZeroOneDecomposition(len(stack), error, bias, total, net, vote, *points)


def _majority(stack: NDArray[Any]) -> NDArray[Any]:
    labels = np.unique(stack)
    vote, most = np.full(stack.shape[1], labels[0], labels.dtype), np.zeros(stack.shape[1], int)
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
        first = np.argwhere(bad)[0]
        where = f"model {first[0]}, point {first[1]}" if bad.ndim == 2 else f"point {first[0]}"
        raise ValueError(f"{bad.sum():,} value(s) in {name} are {why}; the first is at {where}")
