"""Figures of repeated searches: the cause of the variance, likeness, and averaging."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from biasvar.plots import theme
from biasvar.plots.marks import stand_for
from biasvar.plots.study import _layout


def by_training_set(
    x: NDArray[Any], variable: str, errors: Mapping[str, Mapping[Any, NDArray[Any]]]
) -> Figure:
    """A row per algorithm and a panel per training set, from errors of shape (searches, x)."""
    columns = min(6, max(map(len, errors.values())))
    fig, grid = theme.figure(
        "The errors of several searches on each training set",
        len(errors),
        columns,
        height=1.3 + 1.4 * len(errors),
        sharex=True,
        sharey="row",
        squeeze=False,
    )
    for axes, (algorithm, sets) in zip(grid, errors.items(), strict=True):
        for number, (ax, curves) in enumerate(zip(axes, sets.values(), strict=False), 1):
            ax.axhline(0, color=theme.INK, linewidth=0.8)
            ax.plot(x, curves.T, color=theme.MODEL, linewidth=1, alpha=0.8)
            ax.set_title(f"set {number}")
        # A pole would flatten every other curve.
        reach = 1.5 * np.quantile(np.abs(np.vstack(list(sets.values()))), 0.98) + 1e-6
        axes[0].set(ylim=(-reach, reach), ylabel=f"{_layout.name(algorithm)}\nerror / sd")
    for ax in grid[-1]:
        ax.set_xlabel(theme.literal(variable))
    return fig


def search_shares(cells: pd.DataFrame, medians: pd.DataFrame) -> Figure:
    """From ``variance_parts`` and ``median_parts``: a row per algorithm."""
    rows = medians[medians["measure"] == "share"].sort_values("value", kind="stable")[::-1]
    if rows.empty:
        return _layout.blank()
    order = list(rows["algorithm"])
    fig, ax = theme.figure(
        "The share of the variance that the search causes",
        height=1.6 + 0.34 * len(order),
    )
    cells = cells.dropna(subset="share")
    heights = cells["algorithm"].map(order.index) + 0.22
    (each,) = ax.plot(cells["share"].clip(upper=1.3), heights, "|", color=theme.MUTED, ms=5)
    stand_for(each, cells)
    drawn = rows[["value", "low", "high"]].clip(upper=1.3)
    style = {"marker": "s", "markersize": 6, "mec": theme.INK}
    middle = _layout.whiskers(ax, drawn, np.arange(len(order)) - 0.1, theme.VARIANCE, **style)
    ax.axvline(0.5, color=theme.INK, linestyle=":", linewidth=1)
    ax.set(xlim=(-0.03, 1.33), xlabel="the search's share of the variance")
    ax.set_xticks(np.linspace(0, 1, 5))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    _layout.list_down(ax, [_layout.name(name) for name in order])
    theme.legend(fig, [middle, each], ["the median problem", "one problem"])
    return fig


def look_against_behaviour(pairs: pd.DataFrame) -> Figure:
    """From ``pair_distances``: a panel per algorithm, and a dot per pair."""
    groups = dict(list(pairs.dropna(subset="look").groupby("algorithm")))
    if not groups:
        return _layout.blank()
    title = "How far apart two models look, against how far apart they predict"
    fig, axes = _layout.panels(title, list(groups), sharex=True, sharey=True)
    for ax, own in zip(axes, groups.values(), strict=True):
        x = own["behaviour"].clip(upper=_layout.CEILING)
        ax.plot(x, own["look"], ".", color=theme.MODEL, ms=4, mew=0, alpha=0.7)
        stand_for(ax.lines[0], own)
    axes[0].set_ylim(-0.04, 1)
    _layout.log_axis(axes[0].xaxis)
    _layout.label_edges(axes, "distance of\npredictions / sd", "distance of shapes")
    return fig


@_layout.or_blank
def averaging(medians: pd.DataFrame, labels: Mapping[str, str]) -> Figure:
    """From ``median_parts``: a row per algorithm, and a mark for each measure in ``labels``."""
    styles: dict[str, dict[str, Any]] = {
        "over_searches": {"colour": theme.TEST, "marker": "o", "mfc": "white"},
        "over_sets": {"colour": theme.TEST, "marker": "o"},
        "over_cell": {"colour": theme.INK, "marker": "D"},
    }
    shown = medians[medians["measure"].isin(list(labels))]
    order = list(shown.groupby("algorithm")["value"].mean().sort_values(kind="stable").index)
    fig, ax = theme.figure(
        "The error of an average of models, as a multiple of one model's",
        height=1.9 + 0.36 * len(order),
    )
    marks = []
    for measure, shift in zip(labels, _layout.offsets(len(labels)), strict=True):
        rows = shown[shown["measure"] == measure]
        heights = rows["algorithm"].map(order.index).to_numpy(float) + shift
        drawn = rows[["value", "low", "high"]].clip(upper=2)
        marks.append(_layout.whiskers(ax, drawn, heights, **styles[measure]))
    ax.axvline(1, color=theme.INK, linestyle=":", linewidth=1)
    ax.set_xlim(left=0)
    ax.set_xlabel("RMSE of the average / RMSE of the median model, in the median problem")
    _layout.list_down(ax, [_layout.name(name) for name in order])
    theme.legend(fig, marks, list(labels.values()), columns=2)
    return fig
