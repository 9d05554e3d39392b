"""What a diagnosis found."""

from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from biasvar._types import Rows
from biasvar.diagnosis import shown
from biasvar.diagnosis._gains import WORTH_HAVING, Verdict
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
    """By model and term: the error, the bias with the noise, and the variance."""
    leaks: tuple[str, ...]
    """The columns that alone predict the target almost perfectly."""
    notes: tuple[str, ...]
    """How the rows were chosen and split, and whatever else was decided for the caller."""
    warnings: tuple[str, ...]
    """Reasons to doubt the result."""
    headroom: pd.DataFrame = field(repr=False)
    """The error as variance, bias that some other model removed, and a rest with the noise."""
    segments: pd.DataFrame = field(repr=False)
    """Each ``rule`` with its ``share`` of the rows, and its terms beside the ``rest_`` of them."""
    estimator: Any = field(repr=False)
    """The advised model, unfitted, for the caller's ``X`` and ``y``. Else the model as it is."""
    comparison: pd.DataFrame = field(repr=False)
    """By model: its ``error`` over the folds, and its lead over ``model``."""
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
    """For a frame: what each column is taken for, where the table is encoded."""
    scoring: str | None = None
    """The name of the score."""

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
        """The bias of ``model``, with the noise."""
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
        if term not in found.index:
            raise ValueError(f"term must be one of {', '.join(found.index)}, not {term!r}")
        return Interval(*map(float, found.loc[term]))

    @property
    def dominant(self) -> str:
        """The larger part of the error: ``"bias"``, which holds the noise, or ``"variance"``."""
        return "bias" if self.bias >= self.error / 2 else "variance"

    @property
    def best(self) -> str | None:
        """The remedy with the largest gain of those that help, or None."""
        return next(iter(self.remedies.index[self.remedies["helps"]]), None)

    @property
    def advice(self) -> str:
        """The verdict and the dominant term, after a leak if there seems to be one."""
        sentences = [self._verdict_in_words(), self._dominant_in_words()]
        if self.leaks:
            leak = f"First check for a leak: {self.leaks[0]!r} alone all but predicts the target."
            sentences.insert(0, leak)
        if self.sampled_from:
            sentences.append(
                f"This holds for a sample of {self.rows:,} of the table's {self.sampled_from:,} "
                "rows, as max_rows asks."
            )
        return " ".join(sentences)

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

    def _verdict_in_words(self) -> str:
        worth = f"{WORTH_HAVING:.0%}"
        if self.verdict == "nothing helps":
            return f"Nothing here helps: no remedy tried can remove {worth} of the error."
        remedy = self.best or self.remedies.index[0]
        change, gain = self.remedies.loc[remedy, ["change", "value"]]
        if self.verdict == "helps":
            return f"Try {remedy} ({change}), which should {self._gain_in_words(gain)}."
        unsure = f"Too few rows to tell: no gain is certain, but one of {worth} is possible."
        if gain < 0.005 * self.comparison.loc[self.model, "error"]:
            return f"{unsure} The best bet is the model as it is."
        bet = f"The best bet is {remedy} ({change}), which may {self._gain_in_words(gain)}."
        return f"{unsure} {bet}"

    def _gain_in_words(self, gain: float) -> str:
        own = self.comparison.loc[self.model]
        if self.scoring is None:
            return f"remove about {gain / own['error']:.0%} of the error"
        return f"take {self.scoring} from {own['score']:.4g} to about {own['score'] + gain:.4g}"

    def _dominant_in_words(self) -> str:
        error = "the error" if self.scoring is None else f"the {self.unit.partition(',')[0]}"
        if self.error == 0:
            return "The model makes no error on the test rows."
        if self.dominant == "bias":
            return f"Bias and noise make {min(self.bias / self.error, 1):.0%} of {error}."
        return f"Variance makes {1 - self.bias / self.error:.0%} of {error}."

    def _repr_html_(self) -> str:
        measure = self.scoring or self.unit
        tables = {
            f"The gain of {self.model} from each remedy, as {measure}": shown.remedies(self),
            f"The terms, as {self.unit}": shown.terms(self),
            "What is left to gain": shown.headroom(self),
            "Where it errs": shown.segments(self),
            f"Every model, as {measure}": shown.comparison(self),
        }
        parts = [f"<p><b>{escape(self.advice)}</b></p>"]
        parts += [f"<p><b>Warning:</b> {escape(warning)}</p>" for warning in self.warnings]
        for title, table in tables.items():
            if len(table):
                parts += [f"<p>{escape(title)}:</p>", table.to_html(index=False, border=0)]
        parts += [f"<p>{escape(note)}</p>" for note in self.notes]
        # The classes keep Jupyter from reading the dollar signs in a user's text as maths.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
