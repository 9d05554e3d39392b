"""Figures of the study's two terms: against the error, as shares of it, and as noise grows."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from biasvar.plots import theme
from biasvar.plots.marks import stand_for
from biasvar.plots.study import _layout
from biasvar.plots.study._chart import chart

_TERM_LABELS = [label for _, label in _layout.TERMS.values()]


def _diagonal(axes: list[Any], values: pd.DataFrame) -> None:
    ends = (values.min(axis=None) / 2, values.max(axis=None) * 2)
    for ax in axes:
        ax.plot(ends, ends, color=theme.MUTED, linewidth=0.7, zorder=0)
        ax.set(xlim=ends, ylim=ends)
    _layout.log_axis(axes[0].xaxis)
    _layout.log_axis(axes[0].yaxis)


@chart(
    "Two marks per cell. Above the diagonal, some models are much worse than the median one. "
    "Values over 100 sd are drawn at 100.",
    "For each algorithm, bias and the root of the variance against RMSE, on log axes.",
)
def against_error(cells: pd.DataFrame) -> Figure:
    """A panel per algorithm, and two dots per measured cell."""
    errors = cells[["rmse", *_layout.TERMS]].clip(upper=_layout.CEILING)
    groups = dict(list(errors.groupby(cells["algorithm"])))
    title = "Bias and variance against the error, cell by cell"
    fig, axes = _layout.panels(title, list(groups), sharex=True, sharey=True)
    for ax, rows in zip(axes, groups.values(), strict=True):
        marks = []
        for column, (term, _) in reversed(_layout.TERMS.items()):
            style = theme.LINES[term] | {"linestyle": "", "markersize": 2.6, "mew": 0, "alpha": 0.7}
            marks += ax.plot(rows["rmse"], rows[column], **style)
            stand_for(marks[-1], cells.loc[rows.index])
    _diagonal(axes, errors)
    _layout.label_edges(axes, "RMSE / sd", "term / sd")
    theme.legend(fig, marks[::-1], _TERM_LABELS)
    return fig


@chart(
    "Medians over all the cells that an algorithm has, with 95% intervals. A share below zero is "
    "drawn at zero.",
    "For each algorithm, the share of its error that is bias, estimated in three ways.",
)
def bias_shares(shares: pd.DataFrame) -> Figure:
    """From ``shares.bias_shares``: a row per algorithm."""
    corrected = shares[shares["measure"] == "corrected_share"]
    order = list(corrected.sort_values("value", ascending=False, kind="stable")["algorithm"])
    fig, ax = theme.figure(
        "The share of each algorithm's error that is bias",
        height=1.6 + 0.36 * len(order),
    )
    kinds: dict[str, tuple[str, str, dict[str, Any]]] = {
        "share": ("the paper's estimate", theme.BIAS, {"marker": "o", "mfc": "white"}),
        "corrected_share": ("corrected", theme.BIAS, {"marker": "o", "markersize": 6}),
        "null_share": ("the paper's estimate, with signs flipped", theme.MUTED, {"marker": "x"}),
    }
    marks = []
    for (kind, (_, colour, marker)), shift in zip(kinds.items(), _layout.offsets(3), strict=True):
        rows = shares[shares["measure"] == kind]
        drawn = rows[["value", "low", "high"]].clip(lower=0)
        heights = rows["algorithm"].map(order.index) + shift
        marks.append(_layout.whiskers(ax, drawn, heights, colour, **marker))
    ax.axvline(0.5, color=theme.INK, linestyle=":", linewidth=1)
    ax.set(xlim=(-0.02, 1.02), xlabel="squared bias as a share of the error, in the median cell")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    _layout.list_algorithms(ax, order)
    theme.legend(fig, marks, [label for label, _, _ in kinds.values()])
    return fig


@chart(
    "Medians over the problems that an algorithm has at every level, with intervals as bands.",
    "For each algorithm, the median bias and root of the variance at each noise level.",
)
def noise_trend(trend: pd.DataFrame) -> Figure:
    """From ``medians_by_noise``: a panel per algorithm."""
    levels = sorted(set(trend["target_noise"]))
    groups = dict(list(trend.groupby("algorithm")))
    title = "What noise in the training data does to each term"
    fig, axes = _layout.panels(title, list(groups), sharex=True, sharey=True)
    for ax, own in zip(axes, groups.values(), strict=True):
        marks = []
        for column, (term, _) in _layout.TERMS.items():
            rows = own[own["measure"] == column]
            x, y = rows["target_noise"].map(levels.index), rows[["value", "low", "high"]]
            y = y.clip(upper=_layout.CEILING)
            marks += ax.plot(x, y["value"], **theme.LINES[term])
            ax.fill_between(x, y["low"], y["high"], color=marks[-1].get_color(), alpha=0.18, lw=0)
        ax.set_xticks(range(len(levels)), [f"{level:g}" for level in levels], size=7.5)
        ax.set_xlim(-0.3, len(levels) - 0.7)
    _layout.log_axis(axes[0].yaxis)
    _layout.label_edges(axes, "noise level", "median term / sd")
    theme.legend(fig, marks, _TERM_LABELS)
    return fig


@chart(
    "One mark per cell. Values are drawn between 0.00001 sd and 100.",
    "The recomputed error of each cell against its error on other points, on log axes.",
)
def against_recorded(checked: pd.DataFrame) -> Figure:
    """From ``recorded_errors``: a dot per cell, against the record and other points."""
    errors = checked[["recomputed", "recorded", "resampled"]].clip(upper=_layout.CEILING)
    against = {"recorded": "recorded at training", "resampled": "on another sample of points"}
    against = {key: label for key, label in against.items() if errors[key].notna().any()}
    fig, grid = theme.figure(
        "Each cell's recomputed error against its error on other points",
        columns=max(len(against), 1),
        height=3.7,
        sharex=True,
        sharey=True,
        squeeze=False,
    )
    axes = list(grid.flat)
    smooth, ruled = errors[~checked["pole"]], errors[checked["pole"]]
    for ax, (column, label) in zip(axes, against.items(), strict=False):
        ax.plot(smooth[column], smooth["recomputed"], ".", color=theme.MODEL, ms=3.5, mew=0)
        ax.plot(ruled[column], ruled["recomputed"], "x", color=theme.TEST, ms=3.5, mew=0.7)
        stand_for(ax.lines[0], checked[~checked["pole"]])
        stand_for(ax.lines[1], checked[checked["pole"]])
        ax.set_xlabel(f"root of the mean MSE / sd,\n{label}")
    marks = list(axes[0].lines)
    _diagonal(axes, errors)
    axes[0].set_ylabel("root of (bias² + variance) / sd")
    theme.legend(fig, marks, ["a cell", "a cell ruled by a pole"][: len(marks)])
    return fig
