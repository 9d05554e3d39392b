"""Figures of repeated searches: the cause of the variance, likeness, and averaging."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from biasvar.plots import theme
from biasvar.plots.study import _layout
from biasvar.plots.study._chart import blank, chart


@chart(
    "Each curve is the formula from one search minus the true function, in standard deviations "
    "(SD) of the true function. One variable runs over its range, and the others are held fixed.",
    "A grid of error curves, with a row per algorithm and a panel per training set.",
)
def by_training_set(errors: pd.DataFrame) -> Figure:
    """From ``searches.error_curves``: a row per algorithm, and a panel per training set."""
    algorithms = dict(list(errors.groupby("algorithm", sort=False)))
    columns = min(6, errors.groupby("algorithm")["random_state"].nunique().max())
    fig, grid = theme.figure(
        "The errors of several searches on each training set",
        len(algorithms),
        columns,
        height=1.3 + 1.4 * len(algorithms),
        sharex=True,
        sharey="row",
        squeeze=False,
    )
    for axes, (algorithm, own) in zip(grid, algorithms.items(), strict=True):
        for ax, (seed, searches) in zip(axes, own.groupby("random_state"), strict=False):
            curves = searches.pivot(index="x", columns="search_seed", values="error")
            ax.axhline(0, color=theme.INK, linewidth=0.8)
            ax.plot(curves.index, curves.to_numpy(), color=theme.MODEL, linewidth=1, alpha=0.8)
            ax.set_title(theme.literal(f"training set {seed}"))
        # A singularity would flatten every other curve.
        reach = 1.5 * own["error"].abs().quantile(0.98) + 1e-6
        axes[0].set(ylim=(-reach, reach), ylabel=f"{_layout.name(algorithm)}\nerror / SD")
    for ax in grid[-1]:
        ax.set_xlabel(theme.literal(errors["variable"].iloc[0]))
    return fig


@chart(
    "Each dot is a median over the problems, and its line is a 95% interval. To the right of the "
    "dotted line, the search causes more of the variance than the training set does. An estimate "
    "near or above 100% means that it causes nearly all of it.",
    "For each algorithm, the search's share of the variance before and after pruning.",
)
def search_shares(shares: pd.DataFrame) -> Figure:
    """The ``share`` of ``searches.median_parts``: a row per algorithm, and a mark per ``stage``."""
    stages = dict(list(shares.groupby("stage", sort=False)))
    first = shares.drop_duplicates("algorithm").sort_values("value", kind="stable")
    order = list(first["algorithm"])[::-1]
    fig, ax = theme.figure(
        "The share of the variance that the search causes",
        height=1.6 + 0.34 * len(order),
    )
    marks = []
    shifts, fills = _layout.offsets(len(stages)), (theme.VARIANCE, "white")
    for rows, shift, fill in zip(stages.values(), shifts, fills, strict=False):
        heights = rows["algorithm"].map(order.index).to_numpy(float) + shift
        style = {"marker": "s", "markersize": 6, "mec": theme.INK, "mfc": fill}
        marks.append(_layout.whiskers(ax, rows, heights, theme.VARIANCE, **style))
    ax.axvline(0.5, color=theme.INK, linestyle=":", linewidth=1)
    ax.set_xlim(-0.03, 1.03 * max(1, shares[["value", "high"]].max().max()))
    ax.set_xlabel("variance from the search / total variance")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    _layout.list_algorithms(ax, order)
    theme.legend(fig, marks, list(stages))
    return fig


@chart(
    "Each dot is a pair of formulas for one problem, from different training sets. The distance of "
    "their predictions is in standard deviations (SD) of the true function, on a log scale.",
    "One scatter plot per algorithm of the distance of shapes against that of predictions.",
)
def look_against_behaviour(pairs: pd.DataFrame) -> Figure:
    """From ``pair_distances``: a panel per algorithm, and a dot per pair."""
    groups = dict(list(pairs.dropna(subset="look").groupby("algorithm")))
    if not groups:
        return blank()
    title = "The distance of two formulas' shapes against that of their predictions"
    fig, axes = _layout.panels(title, list(groups), sharex=True, sharey=True)
    for ax, own in zip(axes, groups.values(), strict=True):
        x = own["behaviour"].clip(upper=_layout.CEILING)
        ax.plot(x, own["look"], ".", color=theme.MODEL, ms=4, mew=0, alpha=0.7)
    axes[0].set_ylim(-0.04, 1)
    _layout.log_axis(axes[0].xaxis)
    _layout.label_edges(axes, "distance of\npredictions / SD", "distance of shapes")
    return fig


@chart(
    "Each dot is a median over the problems, and its line is a 95% interval. To the left of the "
    "dotted line, the average is better than a typical formula. Ratios above 2 are drawn at 2.",
    "For each algorithm, the RMSE of two kinds of average as a multiple of one formula's.",
)
def averaging(medians: pd.DataFrame, labels: Mapping[str, str]) -> Figure:
    """From ``median_parts``: a row per algorithm, and a mark for each measure in ``labels``."""
    styles: dict[str, dict[str, Any]] = {
        "over_searches": {"colour": theme.TEST, "marker": "o", "mfc": "white"},
        "over_sets": {"colour": theme.TEST, "marker": "o"},
    }
    included = medians[medians["measure"].isin(list(labels))]
    order = list(included.groupby("algorithm")["value"].mean().sort_values(kind="stable").index)
    fig, ax = theme.figure(
        "The error of an average of formulas, as a multiple of one formula's",
        height=1.9 + 0.36 * len(order),
    )
    marks = []
    for measure, shift in zip(labels, _layout.offsets(len(labels)), strict=True):
        rows = included[included["measure"] == measure]
        heights = rows["algorithm"].map(order.index).to_numpy(float) + shift
        drawn = rows[["value", "low", "high"]].clip(upper=2)
        marks.append(_layout.whiskers(ax, drawn, heights, **styles[measure]))
    ax.axvline(1, color=theme.INK, linestyle=":", linewidth=1)
    ax.set_xlim(left=0)
    ax.set_xlabel("RMSE of the average / RMSE of the median formula")
    _layout.list_algorithms(ax, order)
    theme.legend(fig, marks, list(labels.values()), columns=2)
    return fig
