"""Several estimators' error, bias and variance, side by side."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from biasvar.plots import theme

_PANELS = {
    "error": ("Error", theme.MUTED),
    "bias": ("= bias and noise", theme.BIAS),
    "squared_bias": ("= bias² and noise", theme.BIAS),
    "variance": ("+ variance", theme.VARIANCE),
    "net_variance": ("+ net variance", theme.VARIANCE),
}


def compare_terms(terms: pd.DataFrame, title: str, unit: str) -> Figure:
    """A panel for each term, with a bar and an interval for each model, all on one scale.

    ``terms`` is ``pd.concat({model: intervals(...)})``; ``unit`` labels the shared axis.
    """
    models = list(terms.index.unique(0))
    zero_one = "net_variance" in terms.index.unique(1)
    names = ["bias", "net_variance"] if zero_one else ["squared_bias", "variance"]
    height = 1.5 + 0.32 * len(models)
    fig, axes = theme.figure(theme.literal(title), 1, 3, height, sharex=True, sharey=True)
    rows = np.arange(len(models))
    for ax, name in zip(axes, ["error", *names], strict=True):
        (heading, colour), term = _PANELS[name], terms.xs(name, level=1)
        ax.barh(rows, term["estimate"], height=0.62, color=colour, alpha=0.65)
        reach = [term["estimate"] - term["low"], term["high"] - term["estimate"]]
        ax.errorbar(term["estimate"], rows, xerr=reach, fmt="none", color=theme.INK, capsize=2.5)
        ax.axvline(0, color=theme.INK, linewidth=0.8)
        ax.set_title(heading)
        ax.spines["left"].set_visible(False)
        ax.tick_params(axis="y", length=0)
        ax.grid(axis="x")
    axes[0].set_yticks(rows, [theme.literal(model) for model in models])
    axes[0].invert_yaxis()
    axes[0].xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if zero_one:
        axes[0].xaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:z.3g}%"))
    else:
        axes[0].ticklabel_format(axis="x", scilimits=(-2, 4))
    # Below the exponent that a large or small scale puts at the axis' end.
    axes[1].set_xlabel(theme.literal(unit), labelpad=4 if zero_one else 12)
    return fig
