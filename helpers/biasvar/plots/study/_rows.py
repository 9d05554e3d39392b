"""The figure of the ladder of rows."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from biasvar.plots import theme
from biasvar.plots.study import _layout
from biasvar.plots.study._chart import chart
from biasvar.srbench.runs.sources import PUBLISHED_ROWS

_LINES = {"rmse": ("error", "RMSE", 0.97), "root_variance": ("variance", "root of variance", 1.03)}
"""For each measure: its style, its label, and a shift that keeps the intervals apart."""


@chart(
    "Each dot is the median problem, in standard deviations (sd) of the truth, with a 95% "
    "interval. The RMSE is that of a cell's median model, so it can lie below the variance, which "
    "one wild model raises. SRBench had 10,000 rows; its star is set a little to the right.",
    "A panel per algorithm, with its error and its variance against the number of training rows.",
)
def against_rows(paths: pd.DataFrame) -> Figure:
    """From ``more_rows.paths``: a panel per algorithm, beside the square-root law and SRBench."""
    names, title = list(paths["algorithm"].unique()), "Error and variance against the training rows"
    fig, axes = _layout.panels(title, names, sharex=True, sharey=True)
    for ax, algorithm in zip(axes, names, strict=True):
        own = dict(list(paths[paths["algorithm"].eq(algorithm)].groupby("measure")))
        for measure, (style, label, shift) in _LINES.items():
            rows, line = own[measure], theme.LINES[style]
            across = rows["training_rows"] * shift
            value, low, high = rows[["value", "low", "high"]].clip(upper=_layout.CEILING).T.values
            ax.vlines(across, low, high, color=line["color"], linewidth=1.1)
            ax.plot(across, value, label=label, **line)
        sizes, first = own["rmse"]["training_rows"].to_numpy(), own["rmse"]["value"].iloc[0]
        law = first * np.sqrt(sizes[0] / sizes)
        ax.plot(sizes, law, ":", color=theme.MUTED, linewidth=1.2, label="square-root law")
        if "published" in own:
            theirs = own["published"]["value"].iloc[0]
            star = {"ms": 9, "color": theme.TEST, "label": "SRBench's RMSE"}
            ax.plot(PUBLISHED_ROWS * 1.12, theirs, "*", **star)
    ticks = sorted(set(paths["training_rows"]))
    axes[0].set_xscale("log")
    axes[0].set_xticks(ticks, [f"{rows:,}" for rows in ticks])
    axes[0].set_xticks([], minor=True)
    _layout.log_axis(axes[0].yaxis)
    _layout.label_edges(axes, "training rows", "median problem / sd")
    theme.legend_row(fig, *axes)
    return fig
