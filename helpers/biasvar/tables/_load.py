"""From a name or a path to features and a target."""

import difflib
import re
from pathlib import Path
from typing import Any

import pandas as pd

from biasvar.tables import _cells, _read, _sources
from biasvar.tables._columns import is_classification, roles

MIN_ROWS = 20
MAX_CLASSES = 50

_TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


def load_table(
    dataset: str | Path, target: str | None = None, **read_options: Any
) -> tuple[pd.DataFrame, pd.Series]:
    """The features and the target of ``"telco"``, ``"concrete"``, ``"tutorial"`` or a file.

    A file is CSV or xlsx, and ``read_options`` go to ``pandas.read_csv`` or ``pandas.read_excel``.
    ``target`` is matched without regard to case; the named tables know their own. Rows without a
    target are left out, and counted in ``X.attrs["rows_without_target"]``. Nothing is imputed or
    encoded here: ``preprocessor`` does that inside a pipeline.

    Raises ValueError, with the cause and the option to pass, for a table that would be misread.
    """
    path = _sources.locate(dataset)
    if dataset in ("telco", "concrete", "tutorial"):
        # Naming the separator lets pandas use its fast parser.
        read_options = {"sep": ","} | read_options
    try:
        frame = _read.read(path, read_options)
        if _sources.is_tutorial(dataset):
            frame = frame.drop(columns="customer_id", errors="ignore")
        wanted = _sources.usual_target(dataset) if target in (None, "") else str(target)
        return _split(frame, _find(wanted, list(frame.columns), path), read_options)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from error.__cause__


def _find(target: str | None, columns: list[str], path: Path) -> str:
    shown = ", ".join(repr(name[:60]) for name in columns[:60]) + ", …" * (len(columns) > 60)
    if target is None:
        raise ValueError(f"say which column to predict, as target. The columns are {shown}")
    wanted = _read.tidy(target)
    matches = [name for name in columns if name.casefold() == wanted.casefold()]
    if not matches:
        close = difflib.get_close_matches(wanted, columns, n=1)
        advice = f"Did you mean {close[0]!r}?" if close else _read.layout_advice(path)
        raise ValueError(f"there is no column {target!r}. The columns are {shown}. {advice}")
    if len(matches) > 1 and wanted not in matches:
        raise ValueError(f"the target {target!r} could be any of {matches}; spell it exactly")
    name = wanted if wanted in matches else matches[0]
    # This is how pandas renames a repeated name. As a feature, the copy would give the answer away.
    if f"{name}.1" in columns:
        raise ValueError(f"two columns are called {name!r}; rename or remove one")
    return name


def _split(
    frame: pd.DataFrame, target: str, options: dict[str, Any]
) -> tuple[pd.DataFrame, pd.Series]:
    frame = pd.DataFrame({name: _cells.strip(frame[name], options) for name in frame})
    frame = frame.dropna(how="all")
    rows = frame.dropna(subset=target)
    if len(rows) < MIN_ROWS:
        raise ValueError(
            f"too few rows: {len(rows)} have a value of {target!r}, and {MIN_ROWS} are needed"
        )
    _refuse_totals(rows)
    X = pd.DataFrame({name: _cells.settle(rows[name], options) for name in rows})
    X = X.reset_index(drop=True)
    y = X.pop(target)
    _check_target(y, _cells.is_declared(y, options))
    if set(roles(X).values()) <= {"identifier", "constant"}:
        raise ValueError("no feature is left: every other column is constant or an identifier")
    X.attrs["rows_without_target"] = len(frame) - len(rows)
    return X, y


def _refuse_totals(rows: pd.DataFrame) -> None:
    label = rows.iloc[-1].dropna()
    if _TOTAL.fullmatch(str(label.iloc[0])) and (rows[label.index[0]] == label.iloc[0]).sum() == 1:
        raise ValueError(
            f"the last row is a summary ({label.iloc[0]!r}); pass {_read.option(skipfooter=1)}"
        )


def _check_target(y: pd.Series, declared: bool) -> None:
    values = y.drop_duplicates()
    if y.dtype.kind in "mM":
        raise ValueError(f"the target {y.name!r} holds dates; it must hold classes or numbers")
    if len(values) == 1:
        raise ValueError(
            f"the target {y.name!r} has only one class or value, {str(values.iloc[0])!r}, "
            "so there is nothing to predict"
        )
    if is_classification(y) and len(values) > min(MAX_CLASSES, len(y) / 2):
        raise ValueError(
            f"the target {y.name!r} has {len(values):,} classes in {len(y):,} rows. The limit is "
            f"{MAX_CLASSES}, and one for every two rows: is it an identifier or free text?"
        )
    if _cells.is_text(y) and not declared:
        alike = sorted(values[values.str.casefold().duplicated(keep=False)], key=str.casefold)
        if alike:
            raise ValueError(
                f"the target has the labels {alike[0]!r} and {alike[1]!r}. Spell them alike, or if "
                f"they are different classes, pass {_read.option(dtype={y.name: 'str'})}"
            )
