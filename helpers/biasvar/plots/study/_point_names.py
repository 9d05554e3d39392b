"""Names beside the points of a scatter plot, placed so that each can be read and matched."""

from typing import Any

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from biasvar.plots import theme
from biasvar.plots.study import _layout

_NEAR = [(side * 5, rise) for rise in (6, -7, 0) for side in (1, -1)]
_FAR = [(side * 18, rise) for rise in (12, -12, 22, -22, -32, 0, -42) for side in (1, -1)]
_LEADER = {"arrowstyle": "-", "color": theme.MUTED, "linewidth": 0.5, "shrinkA": 1}


def name_points(ax: Any, x: Any, y: Any, names: Any) -> None:
    """Label each point in the first place round it that is free. Call it after setting limits."""
    ax.figure.draw_without_rendering()
    inside, dpi = ax.get_window_extent(), ax.figure.dpi
    points, names = np.column_stack([x, y]), list(names)
    centres = ax.transData.transform(points)
    taken = [Bbox.from_bounds(a - 4, b - 4, 8, 8) for a, b in centres]
    leaders: list[Path] = []
    # From the top down, so that the labels of a crowd stand in the order of its points.
    for index in np.argsort(-centres[:, 1], kind="stable"):
        point, centre = points[index], centres[index]
        # In a crowd, or from afar, nearness does not say whose label it is. A line does.
        crowded = np.sum(np.hypot(*(centres - centre).T) < 0.2 * dpi) > 1
        label = ax.annotate(_layout.name(names[index]), point, (0, 0), textcoords="offset points")
        label.set(size=7.5, va="center", in_layout=False, bbox={"fc": "w", "lw": 0, "pad": 0.5})
        label.set(**_layout.emphasis(names[index], names))
        places = _FAR if crowded else _NEAR + _FAR
        for place in [*places, _NEAR[0]]:
            label.set(position=place, ha="left" if place[0] > 0 else "right")
            box = label.get_window_extent().padded(1.5)
            # A line starts at its marker's edge, so those of equal points do not meet.
            leader = Path(centre + np.outer([0.1, 1], place) * dpi / 72)
            fits = inside.x0 < box.x0 and box.x1 < inside.x1 and not box.count_overlaps(taken)
            if fits and not any(leader.intersects_path(other, filled=False) for other in leaders):
                break
        taken.append(box)
        if place in _FAR:
            leaders.append(leader)
            ax.annotate("", point, place, textcoords="offset points", arrowprops=_LEADER)
