"""The figure of ``biasvar compare``."""

import pandas as pd
from matplotlib.figure import Figure

from biasvar.plots import theme
from biasvar.plots.study import _layout
from biasvar.plots.study._chart import chart

_PANELS = {
    "error": ("error", "in sd²", theme.INK),
    "bias": ("squared bias", "in sd²", theme.BIAS),
    "variance": ("variance", "in sd²", theme.VARIANCE),
    "size": ("size", "nodes", theme.MODEL),
    "cpu_seconds": ("time of a fit", "CPU seconds", theme.MUTED),
}
_SHORTEST = 0.01
"""Times are recorded in hundredths of a second."""


@chart(
    "Medians over the problems, with 95% intervals. The terms are shares of the truth's variance "
    "(sd²). Errors over 100 are drawn at 100, and times under 0.01 seconds at 0.01.",
    "The error, squared bias, variance, size and time of each algorithm, with yours marked.",
)
def beside_the_ladder(medians: pd.DataFrame, yours: str) -> Figure:
    """From ``newcomer.medians``: a panel per measure and noise level, and a row per algorithm."""
    levels = dict(list(medians.groupby("target_noise")))
    fig, grid = theme.figure(
        theme.literal(f"{yours} beside the shipped algorithms"),
        len(levels),
        len(_PANELS),
        height=0.7 + len(levels) * (0.9 + 0.3 * medians["algorithm"].nunique()),
        sharey="row",
        squeeze=False,
    )
    for axes, (level, own) in zip(grid, levels.items(), strict=True):
        order = list(own["algorithm"].unique())
        for ax, (measure, (title, unit, colour)) in zip(axes, _PANELS.items(), strict=True):
            rows = own[own["measure"].eq(measure)]
            drawn = rows[["value", "low", "high"]]
            if measure == "cpu_seconds":
                drawn = drawn.clip(lower=_SHORTEST)
            elif measure != "size":
                drawn = drawn.clip(upper=_layout.CEILING)
            _layout.whiskers(ax, drawn, rows["algorithm"].map(order.index), colour, marker="o")
            _layout.list_algorithms(ax, order, yours)
            # Four labels with exponents of two digits do not fit under a panel.
            _layout.log_axis(ax.xaxis, 3 if drawn.lt(1e-8).any(axis=None) else 4)
            ax.tick_params(axis="x", labelsize=7)
            ax.set(title=title, xlabel=unit)
        axes[0].set_ylabel(f"noise {level:g}")
    return fig
