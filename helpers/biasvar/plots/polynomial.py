"""Figures of the polynomial demonstration."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from biasvar.decomposition import Floats, SquaredDecomposition
from biasvar.plots import theme
from biasvar.polynomial import ClosedForm, truth

__all__ = [
    "against_degree",
    "along_x",
    "cures",
    "data_and_noise",
    "double_descent",
    "fits_and_errors",
    "random_inputs",
    "training_set",
]

_SHOWN_FITS = 20
_FLOOR = 1e-12
"""Squared errors below this are treated as round-off."""
_NAMES = {"squared_bias": "bias²", "variance": "variance", "error": "bias² + variance"}
_SERIES: list[dict[str, Any]] = [
    {"color": theme.MODEL, "linestyle": "-"},
    {"color": theme.TEST, "linestyle": "--"},
    {"color": theme.INK, "linestyle": "-."},
    {"color": theme.TRAIN, "linestyle": (0, (5, 1))},
    {"color": theme.MUTED, "linestyle": (0, (3, 1, 1, 1, 1, 1))},
    {"color": "#cc79a7", "linestyle": ":"},
]


def training_set(x: Floats, y: Floats, noise: float) -> Figure:
    """The truth, the band that holds 95% of observations, and one training set."""
    fig, ax = theme.figure("The learner sees the dots, and never the curve", height=2.8)
    at = np.linspace(0, 1, 201)
    _truth(ax)
    if noise > 0:
        low, high = truth(at) - 2 * noise, truth(at) + 2 * noise
        ax.fill_between(at, low, high, color=theme.NOISE, alpha=0.35, lw=0, label="truth ± 2σ")
    ax.vlines(x, truth(x), y, color=theme.MUTED, lw=0.8)
    ax.plot(x, y, "o", color=theme.MODEL, mec=theme.INK, ms=6, label="one training set")
    theme.legend_row(fig, ax)
    return fig


def fits_and_errors(
    at: Floats, fits: Mapping[int, Floats], x0: float, errors: Mapping[int, Floats], noise: float
) -> Figure:
    """A row per degree: some of its ``fits`` (sets, len(at)), and all its ``errors`` at ``x0``."""
    fig, axes = theme.figure(
        "Bias moves the whole bundle of fits; variance spreads it",
        len(fits),
        2,
        height=1.2 + 1.75 * len(fits),
        squeeze=False,
        sharex="col",
    )
    reach = max(3.5 * noise, 0.05, *(1.1 * abs(e.mean()) + 2.8 * e.std() for e in errors.values()))
    height = max(2.0, 1 + 4 * noise)
    grid = np.linspace(-reach, reach, 801)
    for (left, right), (degree, stack) in zip(axes, fits.items(), strict=True):
        lines = left.plot(at, stack[:_SHOWN_FITS].T, color=theme.MODEL, lw=0.6, alpha=0.55)
        lines[0].set_label("single fits")
        _truth(left)
        left.plot(at, stack.mean(axis=0), "--", color=theme.TEST, label="mean fit")
        left.axvline(x0, color=theme.MUTED, lw=0.8, ls=":")
        left.text(x0, -0.95 * height, " $x_0$", color=theme.MUTED)
        left.set(title=f"Degree {degree}", ylim=(-height, height), xlabel="")

        mean, sd = errors[degree].mean(), errors[degree].std(ddof=1)
        right.set(title=f"mean {round(mean, 2) + 0:.2f}, sd {sd:.2f}".replace("-", "−"))
        right.set(xlim=(-reach, reach), ylabel="density")
        if sd**2 > _FLOOR:
            bins = int(np.clip(np.sqrt(len(stack)), 3, 30))
            right.hist(
                errors[degree], bins, density=True, color=theme.MODEL, alpha=0.45, label="errors"
            )
            right.plot(
                grid, _normal(grid, mean, sd), color=theme.TEST, lw=1.2, label="their normal"
            )
            right.plot(grid, _normal(grid, 0, noise), ":", color=theme.INK, lw=1.2, label="noise")
        else:
            right.axvline(mean, color=theme.MODEL, lw=3, label="errors, all alike")
            right.set(yticks=[], ylabel="")
        right.axvline(0, color=theme.MUTED, lw=0.6)
    axes[-1, 0].set_xlabel("$x$")
    axes[-1, 1].set_xlabel(f"fit − truth at $x_0$ = {x0:g}")
    theme.legend_row(fig, *axes[0])
    return fig


def along_x(
    at: Floats,
    simulated: Mapping[int, SquaredDecomposition],
    exact: Mapping[int, ClosedForm],
    x: Floats,
) -> Figure:
    """A panel per degree, of bias² and variance at each point of ``at``; ``x`` are the inputs."""
    columns = min(3, len(exact))
    rows = -(-len(exact) // columns)
    title = "Where along $x$ the error lies (each panel has its own scale)"
    fig, axes = theme.figure(title, rows, columns, height=1.0 + 2.0 * rows, squeeze=False)
    every = slice(None, None, max(1, len(at) // 40))
    for ax, (degree, form) in zip(axes.flat, exact.items(), strict=False):
        d = simulated[degree]
        for term, line, dots in (
            ("squared_bias", form.point_bias**2, d.point_squared_bias),
            ("variance", form.point_variance, d.point_variance),
        ):
            name = _NAMES[term]
            ax.plot(at, line, **_style(term, marker=""), label=name)
            ax.plot(
                at[every],
                dots[every],
                **_style(term, linestyle=""),
                ms=2.5,
                label=f"{name}, simulated",
            )
        place = ax.get_xaxis_transform()
        ax.plot(x, 0 * x + 0.02, "^", color=theme.MUTED, transform=place, label="inputs")
        top = max(ax.get_ylim()[1], _FLOOR)
        ax.set(title=f"Degree {degree}", xlabel="$x$", ylim=(-0.07 * top, top))
    for ax in axes[:, 0]:
        ax.set_ylabel("squared error")
    for ax in axes.flat[len(exact) :]:
        ax.remove()
    theme.legend_row(fig, axes[0, 0])
    return fig


def against_degree(exact: pd.DataFrame, simulated: pd.DataFrame, noise: float) -> Figure:
    """The three terms stacked, and the result of ``simulate`` beside the closed form."""
    fig, (left, right) = theme.figure(
        "What each extra degree buys, and what it costs", 1, 2, height=3.6
    )
    degree, base = exact["degree"], np.zeros(len(exact))
    for values, name, colour in (
        (base + noise**2, "noise σ²", theme.NOISE),
        (exact["squared_bias"], "bias²", theme.BIAS),
        (exact["variance"], "variance", theme.VARIANCE),
    ):
        style = theme.HATCHED if name == "variance" else {"lw": 0}
        left.bar(degree, values, bottom=base, color=colour, label=name, **style)
        base = base + np.asarray(values)
    left.annotate("least", (degree[base.argmin()], base.min()), (0, 14), **_POINTER)
    left.set(title="Exact, stacked", ylabel="expected squared error on new data")
    # One wild degree would flatten every other bar.
    top = min(base.max(), 3 * base[0])
    left.set_ylim(0, 1.05 * top)
    if top < base.max():
        left.set_title("Exact, stacked (tall bars are cut)")

    floor = max(_FLOOR, 0.3 * exact["squared_bias"].min(), 1e-6 * noise**2)
    for term in ("squared_bias", "variance"):
        if exact[term].max() <= floor:
            continue
        value, reach = simulated[term], 2 * simulated[f"{term}_se"]
        right.plot(degree, exact[term], **_style(term, marker=""), lw=1.2)
        colour, place = _style(term)["color"], degree + (0.08 if term == "variance" else -0.08)
        right.vlines(place, (value - reach).clip(floor), (value + reach).clip(floor), color=colour)
        right.plot(place, value.where(value > floor), **_style(term, linestyle=""), mfc="w")
    right.set(title="Exact (lines) and simulated (± 2 s.e.)", ylabel="squared error", yscale="log")
    right.set_ylim(bottom=floor)
    theme.legend_row(fig, left)
    for ax in (left, right):
        ax.set_xlabel("degree")
        ax.xaxis.set_major_locator(MaxNLocator(10, integer=True))
    return fig


def data_and_noise(by_size: pd.DataFrame, by_noise: pd.DataFrame) -> Figure:
    """Each degree's ``error`` against the columns ``n_points`` and ``noise``."""
    fig, (left, right) = theme.figure("The best degree depends on the data", 1, 2, height=3.3)
    for ax, table, column in ((left, by_size, "n_points"), (right, by_noise, "noise")):
        for style, (degree, rows) in zip(_SERIES, table.groupby("degree"), strict=False):
            ax.loglog(rows[column], rows["error"].clip(_FLOOR), **style, label=f"degree {degree}")
        ax.grid()
    left.set(title="More data", xlabel="points in a training set", ylabel="bias² + variance")
    right.set(title="More noise", xlabel="noise σ")
    theme.legend_row(fig, left)
    return fig


def random_inputs(
    x: Floats, y: Floats, at: Floats, fit: Floats, errors: Mapping[str, Floats]
) -> Figure:
    """One unlucky set with its ``fit``, and the running mean of each design's ``errors``."""
    fig, (left, right) = theme.figure("One unlucky set can decide an average", 1, 2, height=3.3)
    _truth(left)
    left.plot(at, fit, color=theme.MODEL, lw=1.2, label="fit")
    left.plot(x, y, "o", color=theme.MODEL, mec=theme.INK, ms=5, label="training set")
    height = max(3.0, 1.5 * np.abs(y).max())
    left.set(title="The worst set with uniform inputs", ylim=(-height, height))
    for style, (name, error) in zip(_SERIES[2::-1], errors.items(), strict=True):
        count = np.arange(1, len(error) + 1)
        mean = np.maximum(error.cumsum() / count, _FLOOR)
        right.loglog(count, mean, **style)
        right.annotate(name, (count[-1], mean[-1]), (3, 0), **_END, color=style["color"])
    right.set(title="The mean error so far", xlabel="training sets", ylabel="mean squared error")
    theme.legend_row(fig, left)
    return fig


def cures(ridge: pd.DataFrame, averaging: pd.DataFrame, degree: int, squared_bias: float) -> Figure:
    """The terms against the columns ``ridge`` and ``members``. Averaging keeps ``squared_bias``."""
    averaging = averaging.assign(squared_bias=squared_bias)
    title = f"Two ways to cut the variance of degree {degree}"
    fig, (left, right) = theme.figure(title, 1, 2, height=3.3, sharey=True)
    for term, name in _NAMES.items():
        left.loglog(ridge["ridge"], ridge[term].clip(_FLOOR), **_style(term, marker=""), label=name)
        right.loglog(averaging["members"], averaging[term].clip(_FLOOR), **_style(term))
    best = ridge.loc[ridge["error"].idxmin()]
    left.annotate("least", (best["ridge"], max(best["error"], _FLOOR)), (0, 18), **_POINTER)
    left.margins(x=0.08)
    low = max(min(best["error"] / 30, averaging["error"].min() / 3), _FLOOR / 2)
    left.set(title="Ridge (exact)", xlabel="penalty λ", ylabel="squared error")
    left.set_ylim(low, 3 * max(ridge["error"].max(), averaging["error"].max()))
    if squared_bias < low:
        note = "bias² is below the axis, for every $K$"
        right.text(0.03, 0.03, note, color=theme.BIAS, transform=right.transAxes)
    right.set(title="Averaging (simulated)", xlabel="models averaged, $K$")
    right.set_xticks(averaging["members"], averaging["members"])
    right.minorticks_off()
    theme.legend_row(fig, left)
    return fig


def double_descent(
    exact: pd.DataFrame, x: Floats, y: Floats, at: Floats, fits: Mapping[int, Floats]
) -> Figure:
    """The terms against ``degree``, above some degrees' ``fits``, the first to the set ``x, y``."""
    fig, unused = theme.figure("More coefficients need not mean more variance", height=5.2)
    unused.remove()
    grid = fig.add_gridspec(2, len(fits), height_ratios=(3, 2))
    top = fig.add_subplot(grid[0, :])
    for term, name in _NAMES.items():
        values = exact[term].clip(_FLOOR)
        top.loglog(exact["degree"] + 1, values, **_style(term, marker=""), label=name)
    top.axvline(len(x), color=theme.MUTED, lw=0.8, ls=":")
    top.text(
        len(x), 1, "as many coefficients as points", transform=top.get_xaxis_transform(), **_UP
    )
    top.set(xlabel="coefficients (degree + 1)", ylabel="squared error")
    top.set_ylim(max(exact["error"].min() / 20, _FLOOR / 2), 2 * exact["error"].max())
    top.xaxis.set_major_formatter("{x:g}")
    top.legend(loc="best")
    height = max(2.0, 1.5 * np.abs(y).max())
    for place, (degree, stack) in enumerate(fits.items()):
        ax = fig.add_subplot(grid[1, place])
        _truth(ax)
        ax.plot(at, stack[1:].T, color=theme.MODEL, lw=0.5, alpha=0.35)
        ax.plot(at, stack[0], color=theme.MODEL, lw=1.3)
        ax.plot(x, y, "o", color=theme.MODEL, mec=theme.INK)
        ax.set(title=f"Degree {degree}", ylim=(-height, height), ylabel="" if place else "$y$")
    return fig


_POINTER: dict[str, Any] = {
    "textcoords": "offset points",
    "ha": "center",
    "arrowprops": {"arrowstyle": "->", "color": theme.INK, "lw": 0.8},
}
_END: dict[str, Any] = {"textcoords": "offset points", "va": "center"}
_UP: dict[str, Any] = {"ha": "center", "va": "bottom", "color": theme.MUTED}


def _style(term: str, **changes: Any) -> dict[str, Any]:
    return theme.LINES[term.removeprefix("squared_")] | changes


def _truth(ax: Axes) -> None:
    at = np.linspace(0, 1, 201)
    ax.plot(at, truth(at), **theme.LINES["truth"], lw=1.3, label="truth")
    ax.set(xlabel="$x$", ylabel="$y$")


def _normal(grid: Floats, mean: float, sd: float) -> Floats:
    return np.asarray(np.exp(-0.5 * ((grid - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi)))
