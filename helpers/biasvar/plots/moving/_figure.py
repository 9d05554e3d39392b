"""What a moving figure is made of. Its still and its Vega-Lite chart are both drawn from this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from numpy.typing import ArrayLike

from biasvar.plots import theme


@dataclass(frozen=True)
class Layer:
    """Marks of one kind and colour. ``x`` and ``y`` are broadcast against each other.

    A ``line`` with a 2-D ``y`` is a line for each row. ``boxes`` have their two ends in the two
    rows of ``x`` and of ``y``. A ``name`` writes the label at the point, and not in the legend.
    """

    mark: Literal["line", "circles", "triangles", "boxes", "name"]
    x: ArrayLike
    y: ArrayLike
    label: str = ""
    color: str = theme.INK
    width: float = 1.6
    """Of a line or a marker, in points."""
    dash: Sequence[float] = ()


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class Panel:
    title: str
    x: Axis
    y: Axis
    layers: Sequence[Layer]


@dataclass(frozen=True)
class View:
    """One state. Between states, only ``reading`` and the layers' ``x`` and ``y`` may differ."""

    panels: Sequence[Panel]
    reading: str
    """The state's numbers, in a line of plain text."""


@dataclass(frozen=True)
class Moving:
    """``view`` takes a value of each slider, in order. The first slider is the figure's subject."""

    title: str
    view: Callable[..., View]
    sliders: Mapping[str, Sequence[Any]]
    start: Mapping[str, Any] = field(default_factory=dict)
    """Where sliders stand at first, if not at their first value."""

    def __post_init__(self) -> None:
        for name, value in self.start.items():
            if value not in self.sliders.get(name, ()):
                raise ValueError(f"no slider {name!r} has the value {value!r} to start at")

    def first_state(self) -> list[Any]:
        return [self.start.get(name, values[0]) for name, values in self.sliders.items()]


def stop_name(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
