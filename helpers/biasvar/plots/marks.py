"""What a finished figure holds, as data: its marks, and the dots that stand for a study's cells."""

from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

_COLUMNS = ["panel", "series", "mark", "x_axis", "x", "y_axis", "y"]
_CELL = ["algorithm", "dataset", "target_noise", "budget"]
_cells: WeakKeyDictionary[Any, pd.DataFrame] = WeakKeyDictionary()


def stand_for(layer: Any, cells: pd.DataFrame) -> None:
    """Say which cell each dot of a line or a scatter is, so that the site can link it.

    ``cells`` has a row per dot, with its ``algorithm``, and perhaps ``dataset``, ``target_noise``
    and ``budget``.
    """
    _cells[layer] = cells.reindex(columns=_CELL)


def dots(fig: Figure) -> list[list[Any]]:
    """Those dots of a drawn figure: shares of its width and height from the top left, and cell."""
    found = []
    for ax in fig.axes:
        for layer, _, points in (one for one in _series(ax) if one[0] in _cells):
            places = (ax.transData - fig.transFigure).transform(np.asarray(points, float))
            for (x, y), cell in zip(places.tolist(), _cells[layer].to_numpy(), strict=True):
                names = [v if isinstance(v, str) else "" if pd.isna(v) else f"{v:g}" for v in cell]
                if 0 <= x <= 1 and 0 <= y <= 1:
                    found.append([round(x, 4), round(1 - y, 4), *names])
    return found


def table(fig: Figure) -> pd.DataFrame:
    """A row per point of each line, dot, bar and label. Shading is left out."""
    rows = []
    for panel, ax in enumerate(fig.axes, 1):
        title, across, up = ax.get_title("left") or panel, _names(ax.xaxis), _names(ax.yaxis)
        x_axis, y_axis = (" ".join(label.split()) for label in (ax.get_xlabel(), ax.get_ylabel()))
        for series, (layer, label, points) in enumerate(_series(ax), 1):
            mark = "" if label.startswith("_") else label
            places = np.asarray(points, float).reshape(-1, 2).tolist()
            cells = _cells[layer].to_numpy() if layer in _cells else [[None] * 4] * len(places)
            for (x, y), cell in zip(places, cells, strict=True):
                x = across.get(round(x, 0)) or float(f"{x:.7g}")
                y = up.get(round(y, 0)) or float(f"{y:.7g}")
                rows.append((title, series, mark, x_axis, x, y_axis, y, *cell))
    return pd.DataFrame(rows, columns=[*_COLUMNS, *_CELL]).dropna(axis=1, how="all")


def _names(axis: Any) -> dict[float, str]:
    """The names along an axis that lists things, and none along one that measures."""
    if not isinstance(locator := axis.get_major_locator(), FixedLocator):
        return {}
    ticks = [float(tick) for tick in locator()]
    names = axis.get_major_formatter().format_ticks(ticks)
    lists = ticks == list(range(len(ticks))) and any(map(str.isalpha, "".join(names)))
    return dict(zip(ticks, names, strict=True)) if lists else {}


def _series(ax: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Each layer, its label and its points."""
    for line in ax.lines:
        # A rule across the panel has one coordinate in shares of the panel.
        if line.get_transform() is ax.transData:
            yield line, line.get_label(), line.get_xydata()
    for layer in ax.collections:
        if isinstance(layer, PathCollection):
            yield layer, layer.get_label(), layer.get_offsets()
        elif isinstance(layer, LineCollection):
            yield from ((layer, layer.get_label(), segment) for segment in layer.get_segments())
    for bars in (one for one in ax.containers if isinstance(one, BarContainer)):
        across = bars.orientation == "horizontal"
        ends = [
            (bar.get_width(), bar.get_center()[1])
            if across
            else (bar.get_center()[0], bar.get_height())
            for bar in bars
        ]
        yield ax, bars.get_label(), ends
    for text in ax.texts:
        if text.get_transform() is ax.transData:
            yield text, text.get_text(), text.get_unitless_position()
