"""What a finished figure holds, as data: its marks, and the dots that stand for a study's cells."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.container import BarContainer
from matplotlib.figure import Figure

_COLUMNS = ["panel", "series", "mark", "x_axis", "x", "y_axis", "y"]


def table(fig: Figure) -> pd.DataFrame:
    """A row per point of each line, dot, bar and label. Shading is left out."""
    rows = [
        (ax.get_title("left") or panel, series, mark, ax.get_xlabel(), x, ax.get_ylabel(), y)
        for panel, ax in enumerate(fig.axes, 1)
        for series, (label, points) in enumerate(_series(ax), 1)
        for mark in ["" if label.startswith("_") else label]
        for x, y in np.asarray(points, float).reshape(-1, 2).tolist()
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _series(ax: Any) -> Iterator[tuple[Any, Any]]:
    for line in ax.lines:
        # A rule across the panel has one coordinate in shares of the panel.
        if line.get_transform() is ax.transData:
            yield line.get_label(), line.get_xydata()
    for layer in ax.collections:
        if isinstance(layer, PathCollection):
            yield layer.get_label(), layer.get_offsets()
        elif isinstance(layer, LineCollection):
            yield from ((layer.get_label(), segment) for segment in layer.get_segments())
    for bars in (one for one in ax.containers if isinstance(one, BarContainer)):
        across = bars.orientation == "horizontal"
        ends = [
            (bar.get_width(), bar.get_center()[1])
            if across
            else (bar.get_center()[0], bar.get_height())
            for bar in bars
        ]
        yield bars.get_label(), ends
    for text in ax.texts:
        if text.get_transform() is ax.transData:
            yield text.get_text(), text.get_position()
