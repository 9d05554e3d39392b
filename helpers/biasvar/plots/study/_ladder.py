"""Figures of the ladder: what a longer search does to each algorithm."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import TABLEAU_COLORS
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, PercentFormatter

from biasvar.plots import theme
from biasvar.plots.marks import stand_for
from biasvar.plots.moving import Axis, Layer, Moving, Panel, View
from biasvar.plots.study import _layout
from biasvar.plots.study._chart import blank, chart
from biasvar.srbench.algorithms import ALGORITHMS
from biasvar.srbench.runs import budgets

_COLOURS = (*TABLEAU_COLORS, "navy", "gold", "black", "magenta", "lime")
"""Enough for all known algorithms, and two of a user's."""


def _rung_styles(rungs: Sequence[str]) -> dict[str, dict[str, Any]]:
    """A higher rung is larger and darker."""
    heights = np.linspace(0, 1, len(rungs)) if len(rungs) > 1 else [1.0]
    return {
        name: {
            "marker": "o",
            "ms": 3.5 + 2 * up,
            "mfc": str(0.1 + 0.9 * (1 - up)),
            "mec": theme.INK,
        }
        for name, up in zip(rungs, heights, strict=True)
    }


def _rung_legend(fig: Figure, styles: dict[str, dict[str, Any]]) -> None:
    marks = [Line2D([], [], linestyle="", **style) for style in styles.values()]
    theme.legend(
        fig, marks, [theme.literal(f"budget {name}" if name else "all runs") for name in styles]
    )


def _rung_dots(ax: Any, rows: pd.DataFrame, styles: dict[str, dict[str, Any]]) -> None:
    for budget, row in rows.groupby("budget", observed=True):
        stand_for(ax.plot(row["across"], row["up"], **styles[str(budget)])[0], row)


def _rung_rows(
    ax: Any, table: pd.DataFrame, order: list[str], styles: dict[str, dict[str, Any]], colour: str
) -> None:
    """A row per algorithm, with a dot and an interval for each rung. Nothing is drawn below 0."""
    for (budget, style), shift in zip(styles.items(), _layout.offsets(len(styles)), strict=True):
        rows = table[table["budget"] == budget]
        heights = rows["algorithm"].map(order.index).to_numpy(float) + shift
        drawn = rows[["value", "low", "high"]].clip(lower=0)
        stand_for(_layout.whiskers(ax, drawn, heights, colour, **style), rows)
    _layout.list_algorithms(ax, order)


def _best_first(paths: pd.DataFrame) -> list[str]:
    top = paths[paths["measure"] == "rmse"].groupby("algorithm")["value"].last()
    return list(top.sort_values(kind="stable").index)


def _along(paths: pd.DataFrame, algorithm: str, measure: str) -> pd.DataFrame:
    rows = paths[(paths["algorithm"] == algorithm) & (paths["measure"] == measure)]
    ends = ["value", "low", "high"]
    return rows.assign(**rows[ends].clip(upper=np.inf if measure == "nodes" else _layout.CEILING))


@chart(
    "Each dot has each term's median over the problems, in standard deviations (sd) of the "
    "truth, with 95% intervals, cut at the edge. Above the dotted line, the variance's median "
    "is larger. The two may come from different problems, and the bias is uncorrected, so the "
    "median share of variance can disagree.",
    "A panel per algorithm, with a line through its bias and variance at each budget.",
)
def budget_paths(paths: pd.DataFrame) -> Figure:
    """From ``ladder.paths``: a panel per algorithm, with its way through the plane."""
    order, styles = _best_first(paths), _rung_styles(list(paths["budget"].cat.categories))
    title = "How each algorithm's bias and variance move as its budget grows"
    fig, axes = _layout.panels(title, order, sharex=True, sharey=True)
    for ax, algorithm in zip(axes, order, strict=True):
        x, y = (_along(paths, algorithm, term) for term in _layout.TERMS)
        ax.hlines(y["value"], x["low"], x["high"], color=theme.BIAS, linewidth=0.9)
        ax.vlines(x["value"], y["low"], y["high"], color=theme.VARIANCE, linewidth=1.2)
        ax.plot(x["value"], y["value"], color=theme.INK, linewidth=1.2)
        _rung_dots(ax, x.assign(across=x["value"], up=y["value"].to_numpy()), styles)
    # The dots set the range. One pole makes an interval long enough to hide every path.
    dots = paths.loc[paths["measure"].isin(list(_layout.TERMS)), "value"].clip(
        upper=_layout.CEILING
    )
    ends = dots.min() / 2, dots.max() * 2
    for axis in (axes[0].xaxis, axes[0].yaxis):
        _layout.log_axis(axis)
    axes[0].set(xlim=ends, ylim=ends)
    for ax in axes:
        ax.autoscale(False)
        ax.axline((0.1, 0.1), (1, 1), color=theme.MUTED, linestyle=":", linewidth=0.8, zorder=0)
    _layout.label_edges(axes, "RMS bias / sd", "root of the\nvariance / sd")
    _rung_legend(fig, styles)
    return fig


@chart(
    "Each dot is the median problem, with a 95% interval. Left of the dotted line, variance is the "
    "larger term. A share below zero is drawn at zero.",
    "For each algorithm and noise level, a dot per budget at the share of its error that is bias.",
)
def shares_by_budget(shares: pd.DataFrame) -> Figure:
    """From ``ladder.shares``: a panel per noise level, and a row per algorithm."""
    styles = _rung_styles(budgets.in_order(shares["budget"]))
    order = list(shares.groupby("algorithm")["value"].last().sort_values(kind="stable").index[::-1])
    title = "The share of each algorithm's error that is bias, by the length of its search"
    levels, height = shares.groupby("target_noise"), 1.8 + 0.36 * len(order)
    fig, grid = theme.figure(title, 1, len(levels), height, sharex=True, sharey=True, squeeze=False)
    for ax, (level, own) in zip(grid.flat, levels, strict=True):
        _rung_rows(ax, own, order, styles, theme.BIAS)
        ax.axvline(0.5, color=theme.INK, linestyle=":", linewidth=1)
        ax.set(title=f"noise {level:g}", xlabel="squared bias / error")
        ax.set(xlim=(-0.04, 1.04), xticks=[0, 0.5, 1])
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    _rung_legend(fig, styles)
    return fig


@chart(
    "Each term's own median over the problems, in order of the median RMSE at the highest budget.",
    "For each budget and algorithm, the RMS bias and the root of the variance.",
)
def terms_by_budget(paths: pd.DataFrame) -> Figure:
    """The still of ``moving_budget``: a panel per budget, and a row per algorithm."""
    order, rungs = _best_first(paths), list(paths["budget"].cat.categories)
    title, height = "Bias and variance at each budget", 1.7 + 0.3 * len(order)
    fig, grid = theme.figure(title, 1, len(rungs), height, sharex=True, sharey=True, squeeze=False)
    for ax, budget in zip(grid.flat, rungs, strict=True):
        for (term, (style, label)), shift in zip(_layout.TERMS.items(), (-0.15, 0.15), strict=True):
            rows = pd.concat(_along(paths[paths["budget"] == budget], a, term) for a in order)
            heights = rows["algorithm"].map(order.index).to_numpy(float) + shift
            marker = theme.LINES[style]["marker"]
            _layout.whiskers(ax, rows, heights, _layout.COLOURS[term], marker=marker, label=label)
        ax.set(title=theme.literal(budget), xlabel="median problem / sd")
        _layout.list_algorithms(ax, order)
    _layout.log_axis(grid[0, 0].xaxis)
    theme.legend_row(fig, grid[0, 0])
    return fig


def moving_budget(paths: pd.DataFrame) -> Moving:
    """From ``ladder.paths``: both terms of each algorithm, with a slider for the budget."""
    order, rungs = _best_first(paths), list(paths["budget"].cat.categories)
    grid = paths.pivot(index="algorithm", columns=["budget", "measure"], values="value")
    grid, places = grid.loc[order].clip(upper=_layout.CEILING), np.arange(1, len(order) + 1)
    terms = grid.loc[:, (slice(None), list(_layout.TERMS))]
    low, high = terms.min(axis=None) / 1.5, terms.max(axis=None) * 3
    across = Axis("place by RMSE at the highest budget", 0.3, len(order) + 0.6)
    up = Axis("median problem / sd", low, high, log=True)
    names = []
    for place, name in zip(places, order, strict=True):
        # Roughly centred, and at two heights in turn so that long names do not touch.
        left = place - 0.08 - 0.055 * len(name[:22])
        names.append(Layer("name", left, high / (1.8 if place % 2 else 1.3), name))

    def view(budget: str) -> View:
        bias, variance = (grid[budget][term] for term in _layout.TERMS)
        layers = [
            Layer("circles", places - 0.08, bias, "RMS bias", theme.BIAS, 8),
            Layer("triangles", places + 0.08, variance, "root of the variance", theme.VARIANCE, 9),
        ]
        reading = f"Median algorithm: bias {bias.median():.3f}, variance {variance.median():.3f}"
        return View([Panel("", across, up, layers + names)], f"{reading} (roots, in sd)")

    return Moving("Bias and variance at each budget", view, {"budget": rungs})


@chart(
    "Each dot is the median problem at one budget. The RMSE is that of a cell's median model, "
    "so it can lie below both terms, which one wild model raises. The share of variance is "
    "corrected for the number of models.",
    "Three panels, of RMSE, nodes and the share of variance, with a line per algorithm.",
)
def against_seconds(paths: pd.DataFrame) -> Figure:
    """From ``ladder.paths``: error, size and the variance's share, with a line per algorithm."""
    labels = {"rmse": "RMSE / sd", "nodes": "nodes", "variance_share": "variance's share of error"}
    timed = paths[paths["cpu_seconds"] > 0]
    if timed.empty:
        return blank()
    title = "Error, size and the share of variance against the time of a fit"
    fig, axes = theme.figure(title, 3, 1, height=8, sharex=True)
    styles, order = _rung_styles(list(paths["budget"].cat.categories)), _best_first(timed)
    seconds, colours = timed["cpu_seconds"], _colours(order)
    axes[0].set(xscale="log", xlim=(seconds.min() / 1.3, seconds.max() * 1.1))
    axes[-1].set_xlabel("CPU seconds of a fit")
    axes[-1].xaxis.set_major_locator(LogLocator(subs=(1, 2, 5), numticks=99))
    axes[-1].xaxis.set_major_formatter("{x:g}")
    axes[-1].tick_params(axis="x", which="minor", labelbottom=False)
    axes[-1].yaxis.set_major_formatter(PercentFormatter(1))
    _rung_legend(fig, styles)
    for ax, (measure, label) in zip(axes, labels.items(), strict=True):
        lines = [_along(timed, algorithm, measure).dropna(subset="value") for algorithm in order]
        for rows, colour in zip(lines, colours, strict=True):
            ax.plot(rows["cpu_seconds"], rows["value"], linewidth=1.2, color=colour)
            _rung_dots(ax, rows.assign(across=rows["cpu_seconds"], up=rows["value"]), styles)
        ax.set_ylabel(label)
        if measure != "variance_share":
            ax.set_yscale("log")
            ax.yaxis.set_major_locator(LogLocator(subs=(1, 3), numticks=99))
            ax.yaxis.set_major_formatter("{x:g}")
            ax.tick_params(axis="y", which="minor", labelleft=False)
        ends = [rows.tail(1).assign(colour=c) for rows, c in zip(lines, colours, strict=True)]
        _name_at_the_right(ax, pd.concat(ends).sort_values("value", kind="stable"))
    return fig


def _colours(algorithms: Sequence[str]) -> list[str]:
    """In a fixed order, so that a page's figures agree. Unknown ones take what is left."""
    known = [name for name in ALGORITHMS if name in algorithms]
    order = known + sorted(set(algorithms) - set(known))
    colour = dict(zip(order, itertools.cycle(_COLOURS)))
    return [colour[name] for name in algorithms]


def _name_at_the_right(ax: Any, ends: pd.DataFrame) -> None:
    """A column of names beside the panel, in the order of the lines' ends."""
    edge = ax.get_yaxis_transform()
    for place, end in enumerate(ends.itertuples()):
        leader = {"arrowstyle": "-", "color": end.colour, "lw": 0.7, "ls": ":", "shrinkB": 0}
        # Level inside the panel, where a slope would read as a change.
        level = {"xytext": (end.cpu_seconds, end.value), "textcoords": "data", "zorder": 1}
        ax.annotate("", (1, end.value), xycoords=edge, arrowprops=leader, **level)
        spot = {"xytext": (1.1, (place + 0.5) / len(ends)), "textcoords": "axes fraction"}
        style = {"size": 8, "va": "center", "arrowprops": leader | {"relpos": (0, 0.5)}}
        style |= _layout.emphasis(end.algorithm, list(ends["algorithm"]))
        ax.annotate(_layout.name(end.algorithm), (1, end.value), xycoords=edge, **spot, **style)


@chart(
    "Each dot is a problem, in standard deviations of its noise. In the shaded part, the short "
    "search already errs less than the noise. Values beyond 0.01 and 100 are drawn there.",
    "A panel per algorithm, with each problem's error at the highest budget against the lowest.",
)
def long_against_noise(ends: pd.DataFrame) -> Figure:
    """From ``overfitting.against_noise``: a panel per algorithm, and a dot per problem."""
    order = list(ends.groupby("algorithm")["short"].median().sort_values(kind="stable").index)
    title = "Where a longer search helps, and where it harms"
    fig, axes = _layout.panels(title, order, sharex=True, sharey=True)
    drawn = ends.assign(**ends[["short", "long"]].clip(0.01, _layout.CEILING))
    kinds = {
        "the long search errs less, or the same": (drawn["rmse"] <= 1, "o", theme.MUTED),
        "it errs more": (drawn["rmse"] > 1, "^", theme.TEST),
    }
    for ax, algorithm in zip(axes, order, strict=True):
        for label, (chosen, marker, colour) in kinds.items():
            rows = drawn[chosen & (drawn["algorithm"] == algorithm)]
            style = {"ms": 3.5, "color": colour, "label": label}
            stand_for(ax.plot(rows["short"], rows["long"], marker, **style)[0], rows)
    values = drawn[["short", "long"]].to_numpy()
    limits = min(values.min(), 0.2) / 1.5, max(values.max(), 2) * 1.5
    axes[0].set(xlim=limits, ylim=limits)
    for axis in (axes[0].xaxis, axes[0].yaxis):
        _layout.log_axis(axis)
    for ax in axes:
        ax.axvspan(limits[0], 1, color="#f3f3f3", linewidth=0, zorder=0)
        ax.axline((1, 1), (2, 2), color=theme.MUTED, linestyle=":", linewidth=0.8, zorder=1)
    _layout.label_edges(axes, "short search's\nRMSE / noise", "long search's\nRMSE / noise")
    theme.legend_row(fig, axes[0])
    return fig


@chart(
    "The best is at the top. The number is the mean rank by RMSE, on the same problems.",
    "A line per algorithm through its place at each budget, and its place in SRBench.",
)
def order_by_budget(orders: pd.DataFrame) -> Figure:
    """From ``published.orders``: a line per algorithm, through its mean ranks."""
    ranks = orders.pivot(index="algorithm", columns="budget", values="mean_rank")
    ranks = ranks[orders["budget"].unique()].rename(columns=theme.literal)
    places, last = ranks.rank(method="first"), ranks.shape[1] - 1
    title = "The order of the algorithms at each budget, and in SRBench"
    fig, ax = theme.figure(title, height=1.2 + 0.3 * len(ranks))
    box = {"fc": "w", "lw": 0, "pad": 1.5}
    for (algorithm, own), colour in zip(
        places.iterrows(), _colours(list(places.index)), strict=True
    ):
        ax.plot(own.to_numpy(), linewidth=1.2, color=colour)
        for column, place in enumerate(own):
            if not np.isnan(place):
                label = f"{_layout.name(algorithm)}  {ranks.loc[str(algorithm)].iloc[column]:.1f}"
                edge = box | {"ec": colour, "lw": 0.8}
                ax.text(column, place, label, ha="center", va="center", size=8, bbox=edge)
    ax.set(xlim=(-0.35, last + 0.35), ylim=(len(ranks) + 0.6, 0.4), ylabel="place, by mean rank")
    ax.set_xticks(range(last + 1), list(ranks))
    ax.set_yticks(range(1, len(ranks) + 1))
    return fig


@chart(
    "On the dotted line, our error equals the published one. The lines are 95% intervals.",
    "For each algorithm, a dot per budget at the ratio of our RMSE to SRBench's.",
)
def gap_by_budget(gaps: pd.DataFrame) -> Figure:
    """Medians of our RMSE over SRBench's, by algorithm and budget: a row per algorithm."""
    styles = _rung_styles(budgets.in_order(gaps["budget"]))
    order = list(gaps.groupby("algorithm")["value"].last().sort_values(kind="stable").index)
    title = "How far each algorithm is from its own error in SRBench"
    fig, ax = theme.figure(title, height=1.6 + 0.36 * len(order))
    _rung_rows(ax, gaps, order, styles, theme.MUTED)
    ax.axvline(1, color=theme.INK, linestyle=":", linewidth=1)
    ax.set_xlabel("our RMSE / SRBench's, in the median problem")
    _layout.log_axis(ax.xaxis)
    _rung_legend(fig, styles)
    return fig


@chart(
    "Means over the problems, with 95% intervals.",
    "For each algorithm and budget, the share of runs that are solutions, by two definitions.",
)
def solution_rates(rates: pd.DataFrame) -> Figure:
    """From ``solutions.rates``: a panel per definition, and a row per algorithm."""
    titles = {"solved": "by SRBench's definition", "rescaled": "up to both a scale and an offset"}
    styles = _rung_styles(list(rates["budget"].unique()))
    order = list(rates.groupby("algorithm")["value"].mean().sort_values(kind="stable").index[::-1])
    title = "The share of runs that find the true formula"
    fig, axes = theme.figure(title, 1, 2, height=1.7 + 0.32 * len(order), sharex=True, sharey=True)
    for ax, (measure, label) in zip(axes, titles.items(), strict=True):
        _rung_rows(ax, rates[rates["measure"] == measure], order, styles, theme.MUTED)
        ax.set(title=label, xlabel="share of runs")
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    _rung_legend(fig, styles)
    return fig


@chart(
    "Medians over the problems, with 95% intervals. Ratios beyond 16 are drawn at 16.",
    "For each algorithm, the error of each way to combine short searches, over a long one's.",
)
def short_against_long(medians: pd.DataFrame) -> Figure:
    """Medians of ``restarts.against_one_long_run``: a row per algorithm, and a mark per way."""
    ways = list(medians["measure"].unique())
    order = list(medians.groupby("algorithm")["value"].min().sort_values(kind="stable").index)
    title = "Several short searches against one long one"
    fig, ax = theme.figure(title, height=1.7 + 0.38 * len(order))
    colours, marks = (theme.MUTED, theme.TEST, theme.MODEL, theme.INK), []
    for place, (way, shift) in enumerate(zip(ways, _layout.offsets(len(ways)), strict=True)):
        rows = medians[medians["measure"] == way]
        heights = rows["algorithm"].map(order.index).to_numpy(float) + shift
        drawn = rows[["value", "low", "high"]].clip(1 / 16, 16)
        style = {"colour": colours[place % 4], "marker": "xosD"[place % 4]}
        marks.append(_layout.whiskers(ax, drawn, heights, **style))
    ax.axvline(1, color=theme.INK, linestyle=":", linewidth=1)
    ax.set_xscale("log", base=2)
    ax.xaxis.set_major_formatter("{x:g}")
    ax.set_xlabel("RMSE / RMSE of the long search; left of the line, short searches win")
    _layout.list_algorithms(ax, order)
    theme.legend(fig, marks, [theme.literal(way) for way in ways])
    return fig
