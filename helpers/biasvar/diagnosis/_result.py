"""What a diagnosis found."""

from dataclasses import dataclass, field
from html import escape

import pandas as pd

from biasvar.resampling.samples import Rows


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """The result of ``diagnose``. Columns ``value``, ``low`` and ``high`` give a 95% interval."""

    model: str
    """The name of the estimator that the advice is for."""
    loss: str
    unit: str
    """The loss in words."""
    remedies: pd.DataFrame
    """By remedy, largest gain first: its ``change``, the gain, and whether it ``helps``."""
    terms: pd.DataFrame
    """By model and term: the error, the bias with the noise, and the variance."""
    notes: tuple[str, ...]
    """How the rows were chosen and split, and whatever else was decided for the caller."""
    warnings: tuple[str, ...]
    """Reasons to doubt the result."""
    comparison: pd.DataFrame = field(repr=False)
    """By model: its ``error`` after training on all training rows, and its lead over ``model``."""
    curve: pd.DataFrame = field(repr=False)
    """By training rows and term, for ``model``."""
    candidates: pd.Series = field(repr=False)
    """By remedy and change: the validation error, by which each remedy's change was chosen."""
    by_target: pd.DataFrame = field(repr=False)
    """The terms of ``model`` in each class, or in each quarter of the target."""
    zero_one: pd.DataFrame | None = field(repr=False)
    """For classifiers trained on half the rows: 0-1 loss, with both parts of its variance."""
    train_rows: Rows = field(repr=False)
    test_rows: Rows = field(repr=False)
    """Positions in ``X``."""
    columns: pd.DataFrame | None = field(default=None, repr=False)
    """For a frame: what the preprocessor does with each column."""

    @property
    def best(self) -> str | None:
        """The remedy with the largest gain of those that help, or None."""
        return next(iter(self.remedies.index[self.remedies["helps"]]), None)

    @property
    def advice(self) -> str:
        if self.best is None:
            return "Nothing here helps: no remedy shows a clear gain on the test rows."
        change, gain = self.remedies.loc[self.best, ["change", "value"]]
        share = gain / self.comparison.loc[self.model, "error"]
        return f"Try {self.best} ({change}), which should remove about {share:.0%} of the error."

    def _repr_html_(self) -> str:
        tables = {
            f"The fall in error of {self.model} under each remedy": self.remedies,
            f"The terms, as {self.unit}": self.terms,
            "Each model's error, and its lead over the first, row by row": self.comparison,
            "The share of wrong predictions, from half the rows": self.zero_one,
        }
        parts = [f"<p><b>{escape(self.advice)}</b></p>"]
        parts += [f"<p><b>Warning:</b> {escape(warning)}</p>" for warning in self.warnings]
        for title, table in tables.items():
            if table is not None:
                parts += [f"<p>{escape(title)}:</p>", table.to_html(float_format="{:.3g}".format)]
        parts += [f"<p>{escape(note)}</p>" for note in self.notes]
        # The classes keep Jupyter from reading the dollar signs in a user's text as maths.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
