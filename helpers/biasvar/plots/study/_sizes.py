"""Figures of model size against error."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from biasvar.plots import theme
from biasvar.plots.marks import stand_for
from biasvar.plots.study import _layout
from biasvar.plots.study._chart import chart
from biasvar.plots.study._point_names import name_points
from biasvar.srbench.stats.correlations import BETWEEN, ERRORS, UNITS

_MARKERS = {"rmse": "^", "rms_bias": "o", "root_variance": "s"}


def _correlation_axis(ax: Any, label: str = "rank correlation") -> None:
    ax.axvline(0, color=theme.INK, linewidth=0.7)
    ax.set(xlim=(-1.06, 1.06), xticks=[-1, -0.5, 0, 0.5, 1], xlabel=label)
    ax.xaxis.set_major_formatter(lambda value, _: f"{value:g}".replace("-", "−"))


@chart(
    "A dot's area grows with the number of cells at that place. Lines are least-squares fits.",
    "Three scatter plots of rank by size against rank by RMSE, one for each comparison.",
)
def three_units(ranks: pd.DataFrame) -> Figure:
    """From ``scaled_ranks``: size against RMSE, a panel per unit."""
    found = ranks.groupby("unit")["correlation"].first()
    points = ranks.rename(columns={"size_rank": "size", "rmse_rank": "rmse"})
    fig, axes = theme.figure(
        "RMSE against model size: the same cells, compared in three ways",
        columns=3,
        height=3.2,
        sharey=True,
    )
    for ax, unit in zip(axes, UNITS, strict=True):
        ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="rank by size")
        ax.set_xticks([0.1, 0.9], ["small", "large"])
        ax.set_yticks([0.1, 0.9], ["low", "high"])
        ax.tick_params(length=0)
        if unit not in found.index:
            ax.set_title(unit)
            ax.text(0.5, 0.5, "not testable", ha="center", color=theme.MUTED)
            continue
        ax.set_title(f"{unit}: {found[unit]:+z.2f}".replace("-", "−"))
        rows = points[points["unit"] == unit]
        dots = rows.groupby(["size", "rmse"]).size().rename("n").reset_index()
        # Of the cells that share a dot, it leads to the first.
        dots = dots.merge(rows.drop_duplicates(["size", "rmse"]))
        # A layer for each area lets an SVG define its circle once, and not for every dot.
        for area, same in dots.groupby(np.maximum(dots["n"] * min(20, 2500 / len(rows)), 2)):
            layer = ax.scatter(same["size"], same["rmse"], area, theme.MODEL, alpha=0.7, lw=0)
            stand_for(layer, same)
        if rows["size"].nunique() > 1:
            ends = np.array([rows["size"].min(), rows["size"].max()])
            line = np.polynomial.Polynomial.fit(rows["size"], rows["rmse"], 1)
            ax.plot(ends, line(ends), color=theme.INK, linewidth=1.2 if unit != BETWEEN else 0.6)
    axes[0].set_ylabel("rank by RMSE")
    if BETWEEN in found.index:
        rows = points[points["unit"] == BETWEEN]
        name_points(axes[-1], rows["size"], rows["rmse"], rows["algorithm"])
    return fig


def _by_unit(table: pd.DataFrame, title: str, key: str, styles: dict[str, Any]) -> Figure:
    fig, axes = theme.figure(title, columns=2, height=2.9, sharey=True)
    for ax, size in zip(axes, ("size", "nodes"), strict=True):
        marks = []
        for (kind, style), shift in zip(styles.items(), _layout.offsets(len(styles)), strict=True):
            rows = table[(table["count"] == size) & (table[key] == kind)]
            heights = rows["unit"].map(UNITS.index).to_numpy(float) + shift
            marks.append(_layout.whiskers(ax, rows, heights, **style))
        for row, unit in enumerate(UNITS):
            if not ((table["unit"] == unit) & (table["count"] == size)).any():
                ax.text(0.05, row, "not testable", va="center", color=theme.MUTED)
        _correlation_axis(ax)
        _layout.list_down(ax, UNITS)
        ax.set_title(_layout.LABELS[size])
    theme.legend(fig, marks, [style["label"] for style in styles.values()])
    return fig


@chart(
    "Rank correlations, with 95% intervals. Left of zero, larger models err less.",
    "Correlations with size in three comparisons, for the reported size and for the node count.",
)
def correlations(table: pd.DataFrame) -> Figure:
    """From ``size_correlations``: a row per unit, and a panel per way of counting."""
    styles = {
        y: {"colour": _layout.COLOURS[y], "marker": _MARKERS[y], "label": _layout.LABELS[y]}
        for y in ERRORS
    }
    title = "How model size correlates with error, bias and variance"
    return _by_unit(table, title, "measure", styles)


@chart(
    "Plain and partial rank correlations of size and variance, with 95% intervals.",
    "The correlation of size and variance in three comparisons, plain and at a fixed RMSE.",
)
def held_fixed(table: pd.DataFrame) -> Figure:
    """From ``partial_correlations``."""
    style = {"colour": theme.VARIANCE, "marker": "s", "markersize": 5}
    styles = {
        "plain": style | {"mfc": "white", "label": "size and variance"},
        "partial": style | {"mec": theme.INK, "label": "the same, with the RMSE held fixed"},
    }
    title = "Size and variance, before and after accuracy is held fixed"
    return _by_unit(table, title, "kind", styles)


@chart(
    "Rank correlations with the reported size. A row is empty where its algorithm takes no part, "
    "or too few remain.",
    "The correlations of size with RMSE, bias and variance, without each algorithm in turn.",
)
def left_out(rows: pd.DataFrame) -> Figure:
    """From ``correlations_without_each``: a row per omission."""
    order = sorted({"", *rows["without"]}, key=str.lower)
    fig, axes = theme.figure(
        "The correlations with size, without each algorithm in turn",
        columns=3,
        height=1.6 + 0.33 * len(order),
        sharey=True,
    )
    for ax, unit in zip(axes, UNITS, strict=True):
        marks = []
        for y, shift in zip(ERRORS, _layout.offsets(len(ERRORS)), strict=True):
            here = rows[(rows["unit"] == unit) & (rows["measure"] == y)]
            heights = here["without"].map(order.index).to_numpy(float) + shift
            marks.append(
                _layout.whiskers(ax, here, heights, _layout.COLOURS[y], marker=_MARKERS[y])
            )
        _correlation_axis(ax, "correlation with size")
        _layout.list_down(ax, ["all", *(f"without {_layout.name(name)}" for name in order[1:])])
        ax.set_title(unit)
    theme.legend(fig, marks, [_layout.LABELS[y] for y in ERRORS])
    return fig


@chart(
    "Mean ranks over all blocks, with 95% intervals in grey. The lower left is best.",
    "Mean rank by RMSE against mean rank by size, with the Pareto front as a staircase.",
)
def pareto(table: pd.DataFrame) -> Figure:
    """From ``pareto_front``: a panel per way of counting size."""
    fig, axes = theme.figure(
        "The Pareto front of accuracy and size",
        columns=2,
        height=4.0,
        sharey=True,
    )
    x, y = (
        table[[f"{axis}_{end}" for end in ("rank", "low", "high")]] for axis in ("size", "rmse")
    )
    xlim, ylim = ((ends.min(axis=None) - 0.5, ends.max(axis=None) + 0.5) for ends in (x, y))
    groups = list(table.groupby("count", sort=False))
    for ax, (size, rows) in zip(axes, groups, strict=True):
        ax.hlines(rows["rmse_rank"], rows["size_low"], rows["size_high"], theme.NOISE, lw=1)
        ax.vlines(rows["size_rank"], rows["rmse_low"], rows["rmse_high"], theme.NOISE, lw=1)
        on, off = rows[rows["on_front"]].sort_values("size_rank"), rows[~rows["on_front"]]
        line = {"color": theme.MODEL, "linewidth": 1, "drawstyle": "steps-post", "markersize": 6}
        marks = ax.plot(on["size_rank"], on["rmse_rank"], "o-", **line)
        marks += ax.plot(off["size_rank"], off["rmse_rank"], "o", color=theme.MUTED, mfc="white")
        stand_for(marks[0], on)
        stand_for(marks[1], off)
        ax.set(xlim=xlim, ylim=ylim, xlabel=f"mean rank by {_layout.LABELS[size]} (1: smallest)")
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True))
    axes[0].set_ylabel("mean rank by RMSE (1: lowest)")
    theme.legend(fig, marks, ["on the front", "behind it"])
    for ax, (_, rows) in zip(axes, groups, strict=True):
        name_points(ax, rows["size_rank"], rows["rmse_rank"], rows["algorithm"])
    return fig
