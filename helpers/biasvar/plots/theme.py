"""One look for every figure: Okabe and Ito's colours, which also differ in lightness and dash."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.figure import Figure

WIDTH = 7.0
"""Inches: the text width of a handout, so that type prints at its nominal size."""

BIAS = "#0b4f8a"
VARIANCE = "#e69f00"
NOISE = "#b8b8b8"
INK = "#1a1a1a"
MUTED = "#666666"
TRAIN = "#56b4e9"
TEST = "#a63603"
MODEL = "#009e73"
DIVERSITY = "#b0568a"

HATCHED: dict[str, Any] = {"hatch": "////", "ec": "w", "lw": 0}
"""Bars of variance, so that they stand apart in grey."""
LINES: dict[str, dict[str, Any]] = {
    "bias": {"color": BIAS, "linestyle": "-", "marker": "o"},
    "variance": {"color": VARIANCE, "linestyle": "--", "marker": "s"},
    "error": {"color": INK, "linestyle": "-.", "marker": "^"},
    "truth": {"color": INK, "linestyle": "-"},
    "train": {"color": TRAIN, "linestyle": "--"},
    "test": {"color": TEST, "linestyle": "-"},
}

_MAX_VECTOR_MARKS = 20_000

_STYLE: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "figure.titlesize": 11,
    "figure.titleweight": "bold",
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=[MODEL, TEST, TRAIN, "#cc79a7", MUTED]),
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.6,
    "lines.markersize": 4,
    "svg.hashsalt": "biasvar",
}


def figure(
    title: str, rows: int = 1, columns: int = 1, height: float = 3.2, **grid: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, as from ``plt.subplots``. The title is a finding or a subject."""
    mpl.rcParams.update(_STYLE)
    fig = Figure(figsize=(WIDTH, height), layout="constrained")
    fig.suptitle(title, x=0.01, ha="left", wrap=True)
    return fig, fig.subplots(rows, columns, **grid)


def panels(title: str, count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    """A figure of ``count`` panels, each ``height`` inches high, whose last row may be short."""
    rows = math.ceil(count / columns)
    fig, axes = figure(title, rows, columns, height=1.0 + height * rows, squeeze=False)
    for spare in axes.flat[count:]:
        spare.remove()
    return fig, list(axes.flat[:count])


def legend(fig: Figure, handles: Sequence[Any], labels: Sequence[str], columns: int = 4) -> None:
    """A legend in a strip of its own, between a one-line title and the panels."""
    lines = math.ceil(len(labels) / columns)
    # The layout leaves room for a title, but draws a figure's legend on top of it.
    fig.suptitle(fig.get_suptitle() + "\n" * lines + " ", x=0.01, ha="left", linespacing=1.6)
    spacing: dict[str, Any] = {"ncols": columns, "borderpad": 0.1, "columnspacing": 1.2}
    corner = (0, 1 - 0.27 / fig.get_figheight())
    fig.legend(handles, labels, loc="upper left", bbox_to_anchor=corner, **spacing)


def legend_row(fig: Figure, *axes: Axes) -> None:
    """The labels of ``axes``, each once, as a ``legend`` of one row."""
    entries: dict[str, Any] = {}
    for ax in axes:
        handles, labels = ax.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    legend(fig, list(entries.values()), list(entries), columns=6)


def literal(text: object) -> str:
    """A user's text for a label, so that ``$`` is drawn and starts no formula."""
    return str(text).replace("$", r"\$")


def credit(fig: Figure, data: str) -> None:
    """Name the figure's data below it."""
    fig.supxlabel(literal(f"Data: {data}"), x=0.01, ha="left", size=7.5, color=MUTED, wrap=True)


def save_vector(fig: Figure, path: Path) -> None:
    """Save a PDF or an SVG. A layer with so many marks that it would stall a printer is pixels."""
    for layer in fig.findobj(Collection):
        if max(np.size(layer.get_offsets()) // 2, len(layer.get_paths())) > _MAX_VECTOR_MARKS:
            layer.set_rasterized(True)
    with mpl.rc_context({"pdf.fonttype": 42}):
        date = "Date" if path.suffix == ".svg" else "CreationDate"
        fig.savefig(path, dpi=300, metadata={date: None})
