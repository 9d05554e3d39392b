"""The figures of notebook 10."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from biasvar.diagnosis import Diagnosis
from biasvar.plots import theme

__all__ = ["learning_curve", "terms_and_remedies"]

_LABELS = {"error": "error", "bias": "bias and noise", "net_variance": "net variance"}


def terms_and_remedies(report: Diagnosis) -> Figure:
    """Each model's error as a bar of its two parts, above the gain from each remedy."""
    error, bias, variance = (part for _, part in report.terms.groupby("term", sort=False))
    remedies, counts = report.remedies, [len(error), len(report.remedies)]
    title = f"The largest clear gain comes from {report.best}"
    title = title if report.best else "No remedy shows a clear gain"
    fig, (top, bottom) = theme.figure(title, 2, 1, 2.3 + 0.3 * sum(counts), height_ratios=counts)

    rows, name = np.arange(len(error)), variance.index[0][1]
    top.barh(rows, bias["value"], 0.62, color=theme.BIAS, label=_LABELS["bias"])
    style = {"color": theme.VARIANCE, "label": _LABELS.get(name, name), **theme.HATCHED}
    top.barh(rows, variance["value"], 0.62, bias["value"], **style)
    _whiskers(top, rows, error, color=theme.INK, fmt="|", label="error, 95% interval")
    _name_rows(top, list(error.index.get_level_values(0)))
    top.set(title="Where the error comes from", xlabel=report.unit)

    for helps, label, face in ((True, "clear gain", theme.MODEL), (False, "no clear gain", "w")):
        if (chosen := (remedies["helps"] == helps).to_numpy()).any():
            look = {"color": theme.INK, "fmt": "o", "mfc": face, "ms": 7, "label": label}
            _whiskers(bottom, np.flatnonzero(chosen), remedies[chosen], **look)
    bottom.axvline(0, color=theme.MUTED, linewidth=0.8)
    _name_rows(bottom, list(remedies.index), list(remedies["change"]))
    # A remedy that does great harm would squeeze the others into a point.
    edge = -1.5 * max(remedies["high"].max(), 0.2 * error["value"].iloc[0])
    if bottom.get_xlim()[0] < edge < 0:
        bottom.set_xlim(edge, -edge / 1.4)
        for row in np.flatnonzero(remedies["value"] < edge):
            bottom.plot(edge, row, "<", color=theme.INK, ms=7, clip_on=False)
    bottom.set(title=f"The remedies tried: {_short(report.model)}", xlabel=f"fall in {report.unit}")
    theme.legend_row(fig, top, bottom)
    return fig


def learning_curve(report: Diagnosis) -> Figure:
    """The terms of the first model against its number of training rows."""
    fig, ax = theme.figure(f"The terms as the training rows double: {_short(report.model)}")
    styles = ("error", "bias", "variance")
    for style, (name, term) in zip(styles, report.curve.groupby("term", sort=False), strict=True):
        rows, line = term.index.get_level_values("rows"), theme.LINES[style]
        ax.fill_between(rows, term["low"], term["high"], color=line["color"], alpha=0.15, lw=0)
        ax.plot(rows, term["value"], label=_LABELS.get(name, name), **line)
    ax.set(xscale="log", xlabel="training rows", ylabel=report.unit.replace(", ", ",\n"))
    ax.set_xticks(rows, [f"{count:,}" for count in rows])
    ax.minorticks_off()
    ax.set_ylim(bottom=min(0, report.curve["low"].min()))
    ax.grid(axis="y")
    theme.legend_row(fig, ax)
    return fig


def _whiskers(ax: Axes, rows: Any, found: pd.DataFrame, **style: Any) -> None:
    reach = [found["value"] - found["low"], found["high"] - found["value"]]
    ax.errorbar(found["value"], rows, xerr=reach, capsize=2.5, elinewidth=1, **style)


def _name_rows(ax: Axes, *lines: list[str]) -> None:
    labels = ["\n".join(map(_short, parts)) for parts in zip(*lines, strict=True)]
    ax.set_yticks(range(len(labels)), labels, size=9.5 - len(lines) * 0.75)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x")


def _short(text: str) -> str:
    return theme.literal(text if len(text) <= 34 else f"{text[:12]}…{text[-21:]}")
