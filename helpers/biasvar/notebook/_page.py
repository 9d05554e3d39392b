"""A notebook's outputs: prose, figures and tables that read the same on every run.

Each output states what it is in its metadata, under ``biasvar``. The report reads only that.
"""

import base64
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from biasvar._common.numbers import number
from biasvar._common.parameters import ParameterError
from biasvar.notebook import _files, _lettering
from biasvar.notebook.exercises import Answer, Checker, without_round_off
from biasvar.plots import theme
from biasvar.plots.moving import Moving
from biasvar.plots.moving.vega import VEGA_LITE, vega_lite

Format = str | Callable[[Any], str]


def text(value: object) -> str:
    r"""A user's text, escaped so that Markdown shows it as typed.

    Parameters
    ----------
    value : object
        Such as the name of a column.

    Returns
    -------
    str
        One line of Markdown.

    Examples
    --------
    >>> print(text("cost_in_$"))
    cost\_in\_\$
    """
    escaped = re.sub(r"([\\`*_{}\[\]<>#|$&~^@!])", r"\\\1", " ".join(str(value).split()))
    # At the start of a line these would begin a list or a rule.
    return re.sub(r"^(\d+(?=[.)] )|(?=[-+] |--|==))", r"\1\\", escaped)


def listing(items: Iterable[object]) -> str:
    """Several things in a sentence.

    Parameters
    ----------
    items : iterable
        Each is escaped like ``text``. If there are none, the result is "none".

    Returns
    -------
    str

    Examples
    --------
    >>> listing(["bias", "variance", "noise"])
    'bias, variance and noise'
    """
    *rest, last = [text(item) for item in items] or ["none"]
    return f"{', '.join(rest)} and {last}" if rest else last


@dataclass
class Page:
    """The outputs of one notebook, for Jupyter, the site, the handouts and the slides.

    ``start`` returns it. Its methods show or save a result, and return nothing.

    Examples
    --------
    >>> page = Page("01", data="simulated")
    >>> page.note("The deep tree overfits.", when=test_error > train_error)  # doctest: +SKIP
    """

    number: str
    data: str = ""
    """The name of the data that the page shows. Every figure carries it."""
    _parameters: str = field(default="", repr=False)
    _file_names: Mapping[str, str] = field(default_factory=dict, repr=False)
    _check: Callable[[], None] = field(default=lambda: None, repr=False)
    """Refuses to go on with parameters other than those that the page began with."""

    def require(self, condition: object, message: str) -> None:
        """Refuse a parameter value that has no meaning."""
        if not condition:
            raise ParameterError(message)

    def say(self, markdown: str) -> None:
        """Show prose that is true whatever its numbers are.

        Parameters
        ----------
        markdown : str
            Pass a user's text through ``text`` first.

        Examples
        --------
        >>> page.say(f"The tree has {leaves} leaves.")  # doctest: +SKIP
        """
        self._check()
        _show({"text/markdown": markdown})

    def note(self, markdown: str, *, when: object) -> None:
        """Show a conclusion while its condition holds, and otherwise nothing.

        Parameters
        ----------
        markdown : str
            As for ``say``.
        when : bool
            Whether this run's numbers support it.

        Examples
        --------
        >>> page.note("The deep tree overfits.", when=test_error > train_error)  # doctest: +SKIP
        """
        self._check()
        _show({"text/markdown": markdown} if when else {}, holds=bool(when))

    def figure(
        self,
        fig: Figure,
        name: str,
        caption: str,
        alt: str = "",
        data: str | Sequence[str] = "",
        moving: Moving | None = None,
    ) -> None:
        """Show a figure, and save it as ``NN_name.png``.

        Parameters
        ----------
        fig : matplotlib.figure.Figure
            Its ``suptitle`` becomes the heading of its slide.
        name : str
            For its files. ``save(frame, name)`` gives it a table to download.
        caption, alt : str
            Plain text. ``alt`` defaults to the figure's label.
        data : str or list of str
            The names of the data that it shows; by default the page's.
        moving : Moving, optional
            Takes the place of ``fig`` wherever scripts can run.

        Examples
        --------
        >>> page.figure(fig, "fits", "Twenty fits of degree 9.")  # doctest: +SKIP
        """
        self._check()
        name, sources = f"{self.number}_{name}", self._sources(data)
        alt = alt or str(fig.get_label() or caption)
        theme.credit(fig, "; ".join(sources))
        _lettering.mend(fig, self._file_names)
        png = _files.png(fig)
        bundle: dict[str, Any] = {"image/png": base64.b64encode(png).decode(), "text/plain": alt}
        if moving:
            bundle[VEGA_LITE] = vega_lite(moving, "; ".join(sources))
        files = _files.save_figure(fig, png, name)
        about = {"name": name, "caption": caption, "data": sources, "files": files}
        about |= _files.save_for_slides(fig, name, moves=bool(moving))
        display(bundle, metadata={"image/png": {"alt": alt}, "biasvar": about}, raw=True)
        _caption(caption)

    def table(
        self,
        frame: pd.DataFrame,
        name: str,
        caption: str,
        formats: Mapping[str, Format] | str | None = None,
        data: str | Sequence[str] = "",
    ) -> None:
        """Show the columns of ``frame`` (not its index), and save them as ``NN_name.csv``.

        Parameters
        ----------
        frame : pandas.DataFrame
            The file gets every digit of a number. A column of intervals becomes three columns
            of numbers: its name, and its name followed by ``low`` and by ``high``.
        name, caption : str
            The name of its file, and plain text.
        formats : dict or str, optional
            Maps a column to a format such as ``".1%"``, or to a function. A format alone is for
            every column of floats. Other floats get three significant digits.
        data : str or list of str
            The names of the data that it shows; by default the page's.

        Examples
        --------
        >>> page.table(terms, "terms", "By degree.", {"share": ".0%"})  # doctest: +SKIP
        """
        self._check()
        name, formatted = f"{self.number}_{name}", _formatted(frame, formats)
        _caption(caption)
        # The classes keep Jupyter from reading the dollar signs in a user's text as maths.
        html = formatted.to_html(index=False, border=0, classes="tex2jax_ignore mathjax_ignore")
        _show(
            {"text/html": html, "text/plain": formatted.to_string(index=False)},
            name=name,
            caption=caption,
            data=self._sources(data),
            cells=[list(map(str, row)) for row in (formatted.columns, *formatted.to_numpy())],
            files=_files.save_table(frame, name),
        )

    def save(self, frame: pd.DataFrame, name: str) -> None:
        """Save the table behind a figure as ``NN_name.csv``, without showing it.

        Parameters
        ----------
        frame : pandas.DataFrame
        name : str
            The figure's name. The site offers the file beside that figure.

        Examples
        --------
        >>> page.save(terms, "fits")  # doctest: +SKIP
        """
        _show({}, files=_files.save_table(frame, f"{self.number}_{name}"))

    def answer(
        self,
        exercise: str,
        quantity: str,
        value: float,
        mistakes: Mapping[str, float] | None = None,
    ) -> None:
        """In a solution, show a number that the students' ``check(exercise, ...)`` will ask for.

        Parameters
        ----------
        exercise, quantity : str
            The exercise's number, and what it asks for. Call this once for each quantity.
        value : float or int
            Three significant digits of a float are enough. An integer must be met exactly.
        mistakes : dict, optional
            Maps a hint to the wrong value that calls for it.

        Examples
        --------
        >>> page.answer("1.1", "bias²", 4.0, {"Square it.": 2.0})  # doctest: +SKIP
        """
        kind = int if pd.api.types.is_integer(value) else float
        wrong = {hint: kind(one) for hint, one in (mistakes or {}).items() if np.isfinite(one)}
        value = int(value) if kind is int else without_round_off(value)
        answer = Answer(exercise, quantity, value, wrong, self._parameters)
        formatted = f"{value:,}" if kind is int else number(value)
        _show(
            {"text/markdown": f"Answer, {text(quantity)}: **{formatted}**."}, answer=asdict(answer)
        )

    def checker(self, key: str) -> Checker:
        """A student's ``check``, from the key that ``biasvar handout`` puts in the notebook."""
        return Checker(key, self._parameters)

    def _sources(self, data: str | Sequence[str]) -> list[str]:
        return [data or self.data] if isinstance(data, str) else list(dict.fromkeys(data))


def _show(bundle: Mapping[str, Any], **about: Any) -> None:
    """An output for Jupyter, with what the report needs to know. An empty one is invisible."""
    # nbconvert warns of an output that has no type at all.
    bundle = bundle or {"text/plain": ""}
    display(bundle, metadata={"biasvar": about} if about else {}, raw=True)


def _caption(caption: str) -> None:
    """For Jupyter and GitHub. The site and the handouts set the caption themselves."""
    _show({"text/markdown": f"*{text(caption)}*"}, is_caption=True)


def _formatted(frame: pd.DataFrame, formats: Mapping[str, Format] | str | None) -> pd.DataFrame:
    if isinstance(formats, str):
        formats = dict.fromkeys(frame.select_dtypes("float"), formats)
    formatted = frame.astype(object)
    for column in frame:
        style = (formats or {}).get(column)
        formatted[column] = [_cell(value, style) for value in frame[column]]
    return formatted


def _cell(value: Any, style: Format | None) -> str:
    if pd.isna(value) is True:
        return "–"
    if callable(style):
        return style(value)
    if pd.api.types.is_float(value) or pd.api.types.is_integer(value):
        return number(value, style or ("" if pd.api.types.is_float(value) else "d"))
    return format(value, style or "")
