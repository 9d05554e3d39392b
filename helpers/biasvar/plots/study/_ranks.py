"""Figures that set the study's algorithms side by side."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from biasvar.plots import theme
from biasvar.plots.study import _layout
from biasvar.srbench.stats.measures import MAIN
from biasvar.srbench.stats.ranks import ALPHA, Comparison


def _standings(table: pd.DataFrame, title: str) -> Figure:
    rmse = table[table["measure"] == "rmse"].groupby("algorithm")["value"].median()
    order = list(rmse.sort_values(kind="stable").index)
    levels = sorted(set(table["target_noise"]))
    fig, axes = theme.figure(
        title,
        columns=len(MAIN),
        height=1.6 + len(order) * (0.17 + 0.075 * len(levels)),
        sharey=True,
    )
    markers = dict(zip(levels, cycle("os^DvP")))
    for ax, column in zip(axes, MAIN, strict=True):
        for level, shift in zip(levels, _layout.offsets(len(levels)), strict=True):
            rows = table[(table["measure"] == column) & (table["target_noise"] == level)]
            heights = rows["algorithm"].map(order.index).to_numpy(float) + shift
            colour = _layout.COLOURS.get(column, theme.MODEL)
            face = "white" if levels.index(level) % 2 else colour
            _layout.whiskers(ax, rows, heights, colour, marker=markers[level], mfc=face)
        _layout.list_down(ax, [_layout.name(name) for name in order])
        ax.set_title(_layout.LABELS[column])
        ax.grid(axis="x")
    marks = [
        Line2D([], [], color=theme.MUTED, marker=marker, mfc="white" if i % 2 else None, lw=1.1)
        for i, marker in enumerate(markers.values())
    ]
    theme.legend(fig, marks, [f"noise {level:g}" for level in levels])
    return fig


@_layout.or_blank
def mean_ranks(table: pd.DataFrame) -> Figure:
    """From ``ranks.mean_ranks``: a panel per measure, a row per algorithm, a mark per level."""
    fig = _standings(table, "The algorithms' mean ranks by error and by size")
    for ax in fig.axes:
        ax.set(xlim=(0.6, table["algorithm"].nunique() + 0.4), xlabel="mean rank")
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    return fig


@_layout.or_blank
def median_measures(table: pd.DataFrame) -> Figure:
    """From ``median_measures``, laid out like ``mean_ranks``."""
    drawn, ends = table.copy(), ["value", "low", "high"]
    errors = drawn["measure"] != "size"
    drawn.loc[errors, ends] = drawn.loc[errors, ends].clip(upper=_layout.CEILING)
    drawn.loc[~errors, ends] = drawn.loc[~errors, ends].clip(lower=1)
    fig = _standings(drawn, "The median problem: how large the errors and the models are")
    *terms, size = fig.axes
    low, high = (extreme(drawn.loc[errors, ends].to_numpy()) for extreme in (np.nanmin, np.nanmax))
    for ax in terms:
        ax.set(xlim=(low / 1.3, high * 1.3), xlabel="in sd of the truth")
    terms[-1].set_title("root of the variance")
    size.set_xlabel("symbols")
    for ax in fig.axes:
        _layout.log_axis(ax.xaxis)
    return fig


@_layout.or_blank
def critical_differences(comparisons: Sequence[Comparison]) -> Figure:
    """A critical-difference diagram for each comparison, all at one noise level."""
    from scikit_posthocs import critical_difference_diagram

    k = len(comparisons[0].ranks)
    fig, axes = theme.figure(
        f"Critical differences between the algorithms at noise {comparisons[0].target_noise:g}",
        rows=len(comparisons),
        height=0.6 + len(comparisons) * (0.85 + 0.12 * k),
        squeeze=False,
    )
    for ax, one in zip(axes.flat, comparisons, strict=True):
        critical_difference_diagram(
            one.ranks.rename(theme.literal),
            one.pair_p.rename(index=theme.literal, columns=theme.literal),
            alpha=ALPHA,
            ax=ax,
            label_fmt_left="{label} ({rank:.1f}) ",
            label_fmt_right=" ({rank:.1f}) {label}",
            color_palette=[theme.INK] * k,
            label_props={"size": 8},
            elbow_props={"linewidth": 0.6},
            marker_props={"s": 12},
            crossbar_props={"color": _layout.COLOURS[one.measure], "linewidth": 3, "marker": "|"},
            text_h_margin=0.03 * k,
        )
        ax.set(xlim=(1 - 0.25 * k, 1.25 * k), xticks=range(1, k + 1))
        ax.spines["top"].set(visible=True, bounds=(1, k))
        ax.set_title(f"Mean rank by {_layout.LABELS[one.measure]}")
    return fig


@_layout.or_blank
def beside_published(both: pd.DataFrame) -> Figure:
    """From ``published.places``: each algorithm's place here and in SRBench, a panel per level."""
    order = list(
        both.groupby("algorithm")["published_place"].mean().sort_values(kind="stable").index
    )
    levels = list(both.groupby("target_noise"))
    fig, axes = theme.figure(
        "Each algorithm's place by RMSE, here and in SRBench",
        columns=len(levels),
        height=1.7 + 0.24 * len(order),
        sharey=True,
        squeeze=False,
    )
    for ax, (level, rows) in zip(axes.flat, levels, strict=True):
        heights = rows["algorithm"].map(order.index)
        ax.hlines(heights, rows["place"], rows["published_place"], color=theme.MUTED, linewidth=1)
        marks = ax.plot(rows["published_place"], heights, "s", color=theme.INK, mfc="white", ms=8)
        marks += ax.plot(rows["place"], heights, "o", color=theme.MODEL, ms=5)
        ax.set(title=f"noise {level:g}", xlabel="place", xlim=(0.5, len(rows) + 0.5))
        ax.set_xticks(range(1, len(rows) + 1))
        _layout.list_down(ax, order)
    theme.legend(fig, marks, ["SRBench's published runs", "this data"])
    return fig
