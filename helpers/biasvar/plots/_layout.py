"""A typed figure, and a legend that covers nothing."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from biasvar.plots import theme


def panels(title: str, *shape: int, **options: Any) -> tuple[Figure, Any]:
    """``theme.figure``, with the type of its result."""
    fig, axes = theme.figure(title, *shape, **options)
    return fig, axes


def legend_row(fig: Figure, *axes: Axes) -> None:
    """The labels of ``axes``, each once, in a row between a one-line title and the panels."""
    entries = {}
    for ax in axes:
        handles, labels = ax.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    # A figure's legend would share the title's margin, so the title makes room with a blank line.
    fig.suptitle(fig.get_suptitle() + "\n", x=0.01, ha="left", linespacing=1.8)
    fig.legend(
        list(entries.values()),
        list(entries),
        loc="upper left",
        bbox_to_anchor=(0, 1 - 0.22 / fig.get_figheight()),
        ncols=6,
        columnspacing=1.2,
    )
