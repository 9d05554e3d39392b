"""A notebook's outputs: prose, figures and tables that read the same on every run."""

import base64
import gzip
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from biasvar._parameters import ParameterError
from biasvar._spreadsheet import write_csv
from biasvar.notebook._numbers import number
from biasvar.notebook.exercises import Answer, Checker
from biasvar.plots import marks, theme
from biasvar.plots.moving import Moving
from biasvar.plots.moving.vega import VEGA_LITE, vega_lite

Format = str | Callable[[Any], str]
ANOTHER_PICTURE = "*These parameters give another picture here: go by the figures and tables.*"


def text(value: object) -> str:
    """A user's text, escaped so that Markdown shows it as typed."""
    escaped = re.sub(r"([\\`*_{}\[\]<>#|$&~^@!])", r"\\\1", " ".join(str(value).split()))
    # At the start of a line these would begin a list or a rule.
    return re.sub(r"^(\d+(?=[.)] )|(?=[-+] |--|==))", r"\1\\", escaped)


def listing(items: Iterable[object], empty: str = "none") -> str:
    """``a, b and c``, escaped like ``text``."""
    *rest, last = [text(item) for item in items] or [empty]
    return f"{', '.join(rest)} and {last}" if rest else last


@dataclass
class Page:
    """The outputs of one notebook."""

    number: str
    data: str = ""
    """The name of the data that the page shows. Every figure carries it."""
    _parameters: str = field(default="", repr=False)
    _last_note_failed: bool = field(default=False, init=False, repr=False)

    def require(self, condition: object, message: str) -> None:
        """Refuse a parameter value that has no meaning."""
        if not condition:
            raise ParameterError(message)

    def say(self, markdown: str) -> None:
        """Show prose that was computed in this run."""
        self._last_note_failed = False
        display({"text/markdown": markdown}, raw=True)

    def note(self, markdown: str, *, when: object) -> None:
        """Show a conclusion only while its condition holds.

        Otherwise the page says that the picture differs, once for several such notes in a row.
        """
        holds = bool(when)
        if holds or not self._last_note_failed:
            bundle = {"text/markdown": markdown if holds else ANOTHER_PICTURE}
            display(bundle, metadata={"biasvar": {"holds": holds}}, raw=True)
        self._last_note_failed = not holds

    def figure(
        self,
        fig: Figure,
        name: str,
        caption: str,
        alt: str = "",
        data: str | Sequence[str] = "",
        moving: Moving | None = None,
    ) -> None:
        """Show a figure, and save it as ``NN_name.png``. ``caption`` and ``alt`` are plain text.

        ``alt`` defaults to the figure's label. ``data``, one name or several, to the page's.
        ``moving`` takes the place of ``fig`` wherever scripts can run.
        """
        self._last_note_failed = False
        names = [data or self.data] if isinstance(data, str) else list(dict.fromkeys(data))
        alt = alt or str(fig.get_label() or caption)
        theme.credit(fig, "; ".join(names))
        png = io.BytesIO()
        fig.savefig(png, format="png", dpi=130, metadata={"Software": None})
        if out := os.environ.get("BIASVAR_OUT"):
            (Path(out) / "figures").mkdir(parents=True, exist_ok=True)
            (Path(out) / "figures" / f"{self.number}_{name}.png").write_bytes(png.getvalue())
            if (vector := os.environ.get("BIASVAR_VECTOR")) == "svg":
                _save_for_site(fig, Path(out), f"{self.number}_{name}")
            elif vector:
                theme.save_vector(fig, Path(out) / "figures" / f"{self.number}_{name}.pdf")
        bundle: dict[str, Any] = {"image/png": base64.b64encode(png.getvalue()).decode()}
        bundle["text/plain"] = alt
        if moving:
            bundle[VEGA_LITE] = vega_lite(moving, "; ".join(names))
        about = {"name": f"{self.number}_{name}", "caption": caption, "data": names}
        display(bundle, metadata={"image/png": {"alt": alt}, "biasvar": about}, raw=True)
        _caption(caption)

    def table(
        self,
        frame: pd.DataFrame,
        name: str,
        caption: str,
        formats: Mapping[str, Format] | str | None = None,
    ) -> None:
        """Show the columns of ``frame`` (not its index), and save them as ``NN_name.csv``.

        ``formats`` maps a column to a format such as ``".1%"``, or to a function. Other floats get
        three significant digits. A format alone is for every column of floats.
        """
        self._last_note_failed = False
        self.save(frame, name)
        if isinstance(formats, str):
            formats = dict.fromkeys(frame.select_dtypes("float"), formats)
        shown = frame.astype(object)
        for column in frame:
            style = (formats or {}).get(column)
            shown[column] = [_cell(value, style) for value in frame[column]]
        _caption(caption)
        # The classes keep Jupyter from reading the dollar signs in a user's text as maths.
        html = shown.to_html(index=False, border=0, classes="tex2jax_ignore mathjax_ignore")
        bundle = {"text/html": html, "text/plain": shown.to_string(index=False)}
        about = {"name": f"{self.number}_{name}", "caption": caption, "data": [self.data]}
        cells = [list(map(str, row)) for row in (shown.columns, *shown.to_numpy())]
        display(bundle, metadata={"biasvar": about | {"cells": cells}}, raw=True)

    def answer(
        self,
        exercise: str,
        quantity: str,
        value: float,
        mistakes: Mapping[str, float] | None = None,
    ) -> None:
        """In a solution, show a number that the students' ``check(exercise, ...)`` will ask for.

        ``mistakes`` maps a hint to the wrong value that calls for it.
        """
        kind = int if pd.api.types.is_integer(value) else float
        wrong = {hint: kind(one) for hint, one in (mistakes or {}).items() if np.isfinite(one)}
        answer = Answer(exercise, quantity, kind(value), wrong, self._parameters)
        shown = f"{value:,}" if kind is int else number(round(value, 9))
        bundle = {"text/markdown": f"Answer, {text(quantity)}: **{shown}**."}
        display(bundle, metadata={"biasvar": {"answer": asdict(answer)}}, raw=True)

    def checker(self, key: str) -> Checker:
        """A student's ``check``, from the key that ``biasvar handout`` puts in the notebook."""
        return Checker(key, self._parameters)

    def save(self, frame: pd.DataFrame, name: str) -> None:
        """Save the table behind a figure as ``NN_name.csv``, without showing it."""
        if out := os.environ.get("BIASVAR_OUT"):
            write_csv(frame, Path(out) / "tables" / f"{self.number}_{name}.csv")


def _save_for_site(fig: Figure, out: Path, name: str) -> None:
    """A drawn figure as SVG, its dots, and its marks as a table unless it has its own."""
    if not (table := out / "tables" / f"{name}.csv").exists() and len(drawn := marks.table(fig)):
        write_csv(drawn, table)
    if dots := marks.dots(fig):
        (out / "dots").mkdir(exist_ok=True)
        (out / "dots" / f"{name}.gz").write_bytes(gzip.compress(json.dumps(dots).encode(), mtime=0))
    # Keep the layout of the PNG: finding it again would take as long as the drawing.
    engine = fig.get_layout_engine()
    fig.set_layout_engine(None)
    theme.save_vector(fig, out / "figures" / f"{name}.svg")
    fig.set_layout_engine(engine)


def _caption(caption: str) -> None:
    """For Jupyter and GitHub. The site and the handouts set the caption themselves."""
    bundle = {"text/markdown": f"*{text(caption)}*"}
    display(bundle, metadata={"biasvar": {"is_caption": True}}, raw=True)


def _cell(value: Any, style: Format | None) -> str:
    if pd.isna(value) is True:
        return "–"
    if callable(style):
        return style(value)
    if pd.api.types.is_float(value) or pd.api.types.is_integer(value):
        return number(value, style or ("" if pd.api.types.is_float(value) else "d"))
    return format(value, style or "")
