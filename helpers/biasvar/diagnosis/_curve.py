"""Bias, variance and error along one hyperparameter of an estimator."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from biasvar._common.spelling import did_you_mean
from biasvar._common.types import Floats
from biasvar.decomposition import check_term
from biasvar.diagnosis import _components
from biasvar.diagnosis._budget import Budget
from biasvar.diagnosis._setup import set_up
from biasvar.diagnosis._watching import watched
from biasvar.resampling.checks import check_counts, kind
from biasvar.resampling.cloning import cloneable
from biasvar.resampling.samples import Draw
from biasvar.uncertainty import Interval

if TYPE_CHECKING:
    from biasvar.plots.results import Display


@dataclass(frozen=True, eq=False)
class Curve:
    """The result of ``decompose_curve``. Each term is an array, in the order of ``values``."""

    name: str
    values: list[Any]
    loss: str
    unit: str
    """The loss in words."""
    terms: pd.DataFrame
    """A row for each ``setting`` and ``term``, with its ``value`` and 95% ``low`` and ``high``."""
    notes: tuple[str, ...]

    @property
    def error(self) -> Floats:
        return np.array(self._of("error")["value"], float)

    @property
    def bias(self) -> Floats:
        """The bias at each value, with the irreducible error."""
        return np.array(self._of("bias")["value"], float)

    @property
    def variance(self) -> Floats:
        """Under 0-1 loss this does not add up with the bias; ``net_variance`` in ``terms`` does."""
        return np.array(self._of("variance")["value"], float)

    @property
    def best(self) -> Any:
        """The value with the lowest error."""
        return self.values[int(np.argmin(self.error))]

    def interval(self, term: str) -> list[Interval]:
        """A term with its 95% interval, at each value.

        Parameters
        ----------
        term : str
            One of those in ``terms``, such as ``"variance"``.

        Returns
        -------
        list of Interval
            In the order of ``values``.
        """
        ends = self._of(term)[list(Interval._fields)]
        return [Interval(*row) for row in ends.to_numpy().tolist()]

    def plot(self, ax: Any = None) -> "Display":
        """Draw the terms against the hyperparameter.

        Parameters
        ----------
        ax : Matplotlib axes, optional
            By default a new figure is made.

        Returns
        -------
        Display
            With ``figure_`` and ``ax_``, as in scikit-learn.
        """
        from biasvar.plots.results import plot_curve

        return plot_curve(self, ax)

    def _of(self, term: str) -> Any:
        check_term(term, list(self.terms["term"].unique()))
        return self.terms[self.terms["term"] == term]


def decompose_curve(
    estimator: Any,
    name: str,
    values: Iterable[Any],
    X: Any,
    y: ArrayLike,
    *,
    groups: ArrayLike | str | None = None,
    time: ArrayLike | str | None = None,
    sample_weight: ArrayLike | str | None = None,
    loss: str | None = None,
    fit_params: Mapping[str, Any] | None = None,
    fitted_elsewhere: bool = False,
    balanced: bool | None = None,
    rounds: int = 25,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Curve:
    """Decompose an estimator's test error at each value of one hyperparameter.

    Every value gets the same folds and samples, those of ``diagnose``.

    Parameters
    ----------
    estimator : scikit-learn estimator
    name : str
        The hyperparameter, as for ``set_params``: ``"max_depth"``, or ``"ridge__alpha"``.
    values : iterable
    X, y, groups, time, sample_weight, loss, fit_params, fitted_elsewhere, balanced
        As for ``diagnose``.
    rounds, seed, n_jobs, progress
        As for ``diagnose``.

    Returns
    -------
    Curve
        ``error``, ``bias`` and ``variance`` are arrays in the order of ``values``, ``best`` is the
        value with the lowest error, and ``plot()`` draws them.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> from biasvar import load_table
    >>> X, y = load_table("concrete")
    >>> curve = decompose_curve(DecisionTreeRegressor(), "max_depth", [1, 9], X, y, rounds=10)
    >>> bool(curve.bias[0] > curve.bias[1]), curve.best
    (True, 9)
    """
    check_counts(rounds=(rounds, 4))
    kind(estimator)
    estimator, values = cloneable(estimator), list(values)
    if not values:
        raise ValueError("values must hold at least one value")
    try:
        changed = [clone(estimator).set_params(**{name: value}) for value in values]
    except ValueError:
        hint = did_you_mean(name, estimator.get_params())
        raise ValueError(
            f"{type(estimator).__name__} has no hyperparameter {name!r}.{hint}"
        ) from None
    caveats: list[str] = []
    with watched(progress) as (bar, heard):
        setup = set_up(
            {f"the model with {name} = {values[0]}": changed[0]},
            X,
            y,
            groups=groups,
            time=time,
            sample_weight=sample_weight,
            loss=loss,
            task="auto",
            balanced=balanced,
            fit_params=fit_params,
            fitted_elsewhere=fitted_elsewhere,
            max_rows=0,
            seed=seed,
            n_jobs=n_jobs,
            bar=bar,
        )
        (first,), cv = setup.own.values(), setup.loss.cv
        draws, rows = Budget.of(rounds, setup.loss).draws, []
        bar.total = len(values) * len(cv.folds) * (1 + len(Draw._fields) * draws)
        for value, one in zip(values, changed, strict=True):
            model = replace(first, name=f"the model with {name} = {value}", estimator=one)
            components = _components.decomposed(setup.loss, model, draws)
            rows += [(term, *interval) for term, interval in components.all_terms().items()]
            caveats += filter(None, [components.caveat()])
    frame = pd.DataFrame(rows, columns=["term", *Interval._fields])
    settings = pd.Series(values, dtype=object).repeat(len(frame) // len(values))
    frame.insert(0, "setting", settings.reset_index(drop=True))
    notes = (*setup.notes, *caveats, *heard)
    return Curve(name, values, setup.loss.name, setup.loss.unit, frame, notes)
