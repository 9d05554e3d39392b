"""What a diagnosis found."""

import math
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from biasvar._common.types import Rows
from biasvar.decomposition import check_term
from biasvar.diagnosis import _advice, summaries
from biasvar.diagnosis._gains import MORE_ROWS, Verdict
from biasvar.uncertainty import Interval

if TYPE_CHECKING:
    from biasvar.plots.results import Display


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """The result of ``diagnose``. Columns ``value``, ``low`` and ``high`` give a 95% interval.

    The terms are in ``loss``. With ``scoring``, the errors and gains of ``remedies``,
    ``candidates`` and ``comparison`` are in that score: an error is how far it is from perfect.
    """

    model: str
    """The name of the estimator that the advice is for."""
    loss: str
    unit: str
    """The loss in words."""
    verdict: Verdict
    remedies: pd.DataFrame
    """By remedy, largest gain first: its ``change``, the gain, and whether it ``helps``."""
    terms: pd.DataFrame
    """By model and term: the error, the bias with the irreducible error, and the variance."""
    leaks: tuple[str, ...]
    """The columns that alone predict the target almost perfectly."""
    notes: tuple[str, ...]
    """How the rows were chosen and split, and whatever else was decided for the caller."""
    warnings: tuple[str, ...]
    """Reasons to doubt the result."""
    headroom: pd.DataFrame = field(repr=False)
    """The error as variance, a lower bound for the bias that can be removed, and the rest."""
    segments: pd.DataFrame = field(repr=False)
    """Each ``rule`` with its ``share`` of the rows, and its terms beside the ``rest_`` of them."""
    estimator: Any = field(repr=False)
    """The best model that helps, unfitted, for the caller's ``X`` and ``y``. Else theirs."""
    comparison: pd.DataFrame = field(repr=False)
    """By model: its ``error`` over the folds, and its gain over ``model``."""
    curve: pd.DataFrame = field(repr=False)
    """By training rows and term, for ``model``."""
    candidates: pd.Series = field(repr=False)
    """By remedy and change: the error over the folds, or NaN where a fit failed."""
    by_target: pd.DataFrame = field(repr=False)
    """The terms of ``model`` in each class, or in each quarter of the target."""
    zero_one: pd.DataFrame | None = field(repr=False)
    """For classifiers: 0-1 loss, with both parts of its variance."""
    folds: tuple[tuple[Rows, Rows], ...] = field(repr=False)
    """Training and test rows as positions in ``X``, as scikit-learn's ``cv`` takes them."""
    rows: int = field(repr=False)
    """How many rows of the table were used."""
    sampled_from: int | None = field(repr=False)
    """How many it has, where ``max_rows`` left some out."""
    columns: pd.DataFrame | None = field(repr=False)
    """For a frame: the columns that the standard models get, and how each is encoded."""
    settings: dict[str, str] = field(repr=False)
    """Of each standard model, by its name in ``comparison``."""
    lead: Interval = field(repr=False)
    """The gain of ``model`` over a constant prediction."""
    scale: float = field(repr=False)
    """What a gain is judged against: the error or, under a score, a lead if that is smaller."""
    by_period: pd.DataFrame | None = field(repr=False)
    """With ``time``: the terms of ``model`` in each period, which runs ``from`` and ``to``."""
    scoring: str | None = None
    """The name of the score."""
    pos_label: Any = None
    """The positive class of the score, where there is one."""

    @property
    def train_rows(self) -> Rows:
        """The training rows of the last fold."""
        return self.folds[-1][0]

    @property
    def test_rows(self) -> Rows:
        """The test rows of the last fold."""
        return self.folds[-1][1]

    @property
    def error(self) -> float:
        return self.interval("error").value

    @property
    def bias(self) -> float:
        """The bias of ``model``, with the irreducible error."""
        return self.interval("bias").value

    @property
    def variance(self) -> float:
        return self.interval("variance").value

    def interval(self, term: str) -> Interval:
        """A term of ``model`` with its 95% interval.

        Parameters
        ----------
        term : {"error", "bias", "variance"}
            Under 0-1 loss also ``"net_variance"``.

        Returns
        -------
        Interval
            A named tuple of ``value``, ``low`` and ``high``.
        """
        terms = self.zero_one if self.loss == "zero_one" else self.terms
        found = terms.loc[self.model]  # type: ignore[union-attr]
        check_term(term, list(found.index))
        return Interval(*map(float, found.loc[term]))

    @property
    def dominant(self) -> str | None:
        """The larger component: ``"bias"``, with the irreducible error, or ``"variance"``.

        It is None where they could not be estimated.
        """
        if math.isnan(self.bias):
            return None
        return "bias" if self.bias >= self.error / 2 else "variance"

    @property
    def best(self) -> str | None:
        """The remedy with the largest gain of those that help, or None."""
        return next(iter(self.remedies.index[self.remedies["helps"]]), None)

    @property
    def applied(self) -> str | None:
        """The remedy in ``estimator``: the best that helps, other than more rows. Or None."""
        helping = self.remedies.index[self.remedies["helps"]]
        return next((remedy for remedy in helping if remedy != MORE_ROWS), None)

    @property
    def advice(self) -> str:
        """The finding in words."""
        return " ".join(_advice.sentences(self))

    def plot(self, ax: Any = None, *, kind: str | None = None) -> "Display":
        """Draw the terms, the learning curve, the remedies and the segments.

        Parameters
        ----------
        ax : Matplotlib axes, or several, optional
            They get the panels in that order. By default a new figure has them all.
        kind : {"terms", "curve", "remedies", "segments"}, optional
            Draw only this panel.

        Returns
        -------
        Display
            With ``figure_`` and ``ax_``, as in scikit-learn.
        """
        from biasvar.plots.results import plot_diagnosis

        return plot_diagnosis(self, ax, kind)

    def _repr_html_(self) -> str:
        parts = [f"<p><b>{escape(self.advice)}</b></p>"]
        parts += [f"<p><b>Warning:</b> {escape(warning)}</p>" for warning in self.warnings]
        for title, table in summaries.titled(self).items():
            parts += [f"<p>{escape(title)}:</p>", table.to_html(index=False, border=0)]
        parts += [f"<p>{escape(note)}</p>" for note in self.notes]
        # The classes keep Jupyter from reading the dollar signs in a user's text as maths.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def save(self, path: str | Path, *, data: str = "your table") -> None:
        """Write the advice, figures, tables and code for ``estimator`` as one self-contained page.

        Parameters
        ----------
        path : path that ends in .html
            An existing file is replaced only if biasvar wrote it, and it has not changed since.
        data : str
            The table's name, for the page's title and its figures.
        """
        from biasvar.report import diagnosis_page

        diagnosis_page.save(self, Path(path), data)
