"""Scores against a parameter's value."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, StrMethodFormatter

from biasvar.plots import theme
from biasvar.sweeps import best, summarise

_SIDES = {
    "train": ("training", theme.LINES["train"], "s"),
    "validation": ("validation", theme.LINES["test"], "o"),
}


def validation_curve(
    scores: pd.DataFrame,
    parameter: str = "value",
    score: str = "score",
    *,
    log: bool = False,
    mark: bool = True,
    negate: bool = False,
    baseline: float | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw the result of ``sweep``: mean scores, their standard deviation, and the best value.

    ``parameter`` and ``score`` label the axes. The values' axis is logarithmic with ``log``.
    ``negate`` draws a score such as ``neg_brier_score`` as the error that it stands for.
    ``baseline`` is the height, as drawn, of a line for the best constant prediction.
    Whoever passes ``ax`` adds the title and the legend.
    """
    if not all(isinstance(value, Real) for value in scores["value"]):
        raise ValueError("a validation curve needs values that are numbers; leave out None or text")
    summary, chosen = summarise(scores).sort_values("value"), best(scores)
    if negate:
        summary[list(_SIDES)] *= -1
    own_figure = ax is None
    if ax is None:
        extreme = "error is lowest" if negate else "score is highest"
        heading = f"The validation {extreme} at {parameter} = {_tick(chosen['value'])}"
        fig, ax = theme.figure(theme.literal(heading))
        fig.set_label(f"Training and validation {score} against {parameter}.")
    assert ax is not None
    x = summary["value"].to_numpy(float)
    number_line(ax, x, log)
    for side, (name, line, marker) in _SIDES.items():
        mean, sd = summary[side], summary[f"{side}_sd"]
        ax.fill_between(x, mean - sd, mean + sd, color=line["color"], alpha=0.2, linewidth=0)
        ax.plot(x, mean, label=f"{name} (± 1 SD)", marker=marker if len(x) <= 15 else "", **line)
    if baseline is not None:
        ax.axhline(baseline, color=theme.INK, lw=0.8, ls="-.", label="best constant prediction")
    if mark:
        height = -chosen["validation"] if negate else chosen["validation"]
        ax.axvline(chosen["value"], color=theme.MUTED, linewidth=0.8, linestyle=":")
        label = theme.literal(f"best value: {_tick(chosen['value'])}")
        ax.plot(chosen["value"], height, "*", color=theme.INK, ms=10, label=label)
    ax.set(xlabel=theme.literal(parameter), ylabel=theme.literal(score))
    ax.grid(axis="y")
    figure = ax.figure.figure
    assert isinstance(figure, Figure)
    if own_figure:
        theme.legend_row(figure, ax)
    return figure


def _tick(value: float) -> str:
    return repr(float(f"{value:.3g}")) if isinstance(value, float) else str(value)


def number_line(ax: Axes, x: Any, log: bool) -> None:
    """Scale the horizontal axis for the values ``x``, with plain ticks where they are counts."""
    # Values within a narrow ratio would get one tick, or none, on a logarithmic axis.
    if log and x.max() > max(0, 5 * x.min()):
        if x.min() > 0:
            ax.set_xscale("log")
        else:
            ax.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(x[x > 0].min())))
        if x.min() >= 1 and x.max() < 1e6:
            ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
            if x.max() < 70 * x.min():
                ax.set_xticks(np.outer(10 ** np.arange(6), [1, 2, 5]).ravel())
                ax.set_xlim(x.min() / 1.15, x.max() * 1.15)
                ax.xaxis.set_minor_locator(NullLocator())
    elif np.all(x % 1 == 0):
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
