"""A file to a frame, and checks that the frame is the table that was meant."""

import csv
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Hashable, Sequence
from math import inf
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.dataset

from biasvar._delimited import HEAD, Wanted, find_header, find_layout
from biasvar.tables._advice import option
from biasvar.tables._numbers import all_match, decimal_marks

MAX_MEGABYTES = {"CSV": 1000, "xlsx": 25}
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000

# pandas' own list has "None" too, which is a common class: "None", "Mild", "Severe".
MISSING = ["", "NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "nan", "NULL", "null"]
TEXT = pd.StringDtype("pyarrow")

_KINDS = {".xlsx": "xlsx", ".xlsm": "xlsx", ".parquet": "parquet", ".pq": "parquet"}
_FOR_CELLS = {"decimal", "thousands", "dayfirst", "date_format", "dtype"}
"""Options that `_cells` applies. pandas is loose with them: 05.01.2023 can become a number."""
_FOR_PANDAS = {
    "converters",
    "parse_dates",
    "true_values",
    "false_values",
    "dtype_backend",
    "engine",
}
"""Options that leave it to pandas to tell numbers from text."""
_UNREADABLE = (ValueError, TypeError, LookupError, OSError, EOFError, SyntaxError, csv.Error)


def tidy(text: object) -> str:
    """One spelling for text that looks the same: single spaces, and composed accents."""
    return unicodedata.normalize("NFC", " ".join(str(text).split()))


def declared(name: Hashable, options: dict[str, Any]) -> Any:
    """The type that the user gave the column, if any; ``str`` for every kind of plain text."""
    kind = _for_column(options.get("dtype"), name)
    return str if kind in (str, object, "str", "string", "object") else kind


def gap_marks(name: Hashable, options: dict[str, Any]) -> list[Any]:
    """What the user said stands for a gap in the column."""
    marks = _for_column(options.get("na_values"), name)
    return [] if marks is None else list(marks) if pd.api.types.is_list_like(marks) else [marks]


def _for_column(given: Any, name: Hashable) -> Any:
    return {tidy(k): v for k, v in given.items()}.get(tidy(name)) if type(given) is dict else given


def read(
    source: Path | pd.DataFrame, target: str | None, options: dict[str, Any]
) -> tuple[pd.DataFrame, list[str]]:
    """The cells under distinct names, and what was assumed. The index counts the data rows."""
    if options.keys() & {"chunksize", "iterator"}:
        raise ValueError("chunksize and iterator do not give one table; pass nrows instead")
    notes: list[str] = []
    if isinstance(source, pd.DataFrame):
        frame = source.loc[:, source.columns.isin(_used(source.columns, options))]
        frame = frame.iloc[: options.get("nrows")]
    else:
        frame = _file(source, target, options, notes)
    _check_size(*frame.shape)
    frame = frame.reset_index(drop=True)
    frame.columns = [tidy(name) or "Unnamed: " for name in frame.columns]
    unnamed = frame.columns.str.startswith("Unnamed: ")
    keep = [not blank or frame.iloc[:, i].notna().any() for i, blank in enumerate(unnamed)]
    if not all(keep):
        frame, unnamed = frame.loc[:, keep], unnamed[keep]
    if frame.shape[1] < 2:
        found = f"only the column {frame.columns[0][:80]!r}" if frame.shape[1] else "no columns"
        raise ValueError(
            f"found {found}, but need a target and a feature. If an unusual character separates "
            "the columns, name it as sep"
        )
    if unnamed.sum() > max(1, len(unnamed) / 2 - 1):
        raise ValueError(f"{unnamed.sum()} columns have no name; name them, or pass usecols")
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise ValueError(f"two columns are called {twice!r}; rename one")
    return frame, notes


def _most_rows(columns: int) -> int:
    return min(MAX_ROWS, MAX_CELLS // max(columns, 1))


def _check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise ValueError(f"the table is over the limit of {MAX_COLUMNS:,} columns; pass usecols")
    if rows > (most := _most_rows(columns)):
        raise ValueError(
            f"the table is over the limit of {most:,} rows for {columns:,} columns. Save a random "
            f"sample of its rows, or read the first ones with {option(nrows=most)}"
        )


def _used(names: Sequence[Any] | pd.Index, options: dict[str, Any]) -> list[Any]:
    """The columns to take from a table that needs no parsing, and so takes few options."""
    if others := options.keys() - _FOR_CELLS - {"na_values", "keep_default_na", "nrows", "usecols"}:
        raise ValueError(f"{min(others)} is an option for CSV and xlsx files only")
    wanted = options.get("usecols", names)
    if callable(wanted):
        return list(filter(wanted, names))
    if missing := [name for name in wanted if name not in names]:
        raise ValueError(f"usecols names {missing[0]!r}, which is no column")
    return list(wanted)


def _file(path: Path, target: str | None, given: dict[str, Any], notes: list[str]) -> pd.DataFrame:
    kind = _KINDS.get(path.suffix.lower(), "CSV")
    if path.suffix.lower() in (".xls", ".ods", ".numbers", ".feather", ".json"):
        raise ValueError(
            f"{path.suffix} files are not read; save the table as CSV, xlsx or Parquet"
        )
    if path.stat().st_size == 0:
        raise ValueError("the file is empty")
    if path.stat().st_size > MAX_MEGABYTES.get(kind, inf) * 1e6 and "nrows" not in given:
        raise ValueError(
            f"the file is over the limit of {MAX_MEGABYTES[kind]:,} MB for {kind}. Save a random "
            f"sample of its rows, or read the first with {option(nrows=_most_rows(MAX_COLUMNS))}"
        )

    def is_target(cell: str) -> bool:
        return tidy(cell).casefold() == tidy(target or "").casefold()

    try:
        with warnings.catch_warnings():
            # openpyxl warns of styles it ignores; pandas only warns when it cuts off long rows.
            warnings.simplefilter("ignore")
            warnings.simplefilter("error", pd.errors.ParserWarning)
            if kind == "parquet":
                return _parquet(path, given)
            return (_workbook if kind == "xlsx" else _csv)(path, is_target, given, notes)
    except UnicodeError as error:
        raise ValueError(
            f"the file is not {given.get('encoding', 'UTF-8')} text. Save it as CSV UTF-8, or name "
            f"its encoding: {option(encoding='cp1252')} for CSV from Western Windows, or "
            f"{option(encoding='utf-16')} for Excel's Unicode text"
        ) from error
    except pd.errors.EmptyDataError as error:
        raise ValueError("the file is empty") from error
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        raise ValueError(
            f"the rows do not fit the header ({str(error).strip()}). Give every column a name, and "
            "put quotes round cells that hold the separator. If each row opens with its own name, "
            f"as R writes it, pass {option(index_col=0)}. skiprows must count all lines above the "
            "header"
        ) from error
    except (*_UNREADABLE, zipfile.BadZipFile, zlib.error, pyarrow.ArrowException) as error:
        detail = error.strerror if isinstance(error, OSError) and error.strerror else error
        how = f" with the options {given}" if given else ""
        raise ValueError(f"cannot read the file{how}: {detail}") from error


def _parquet(path: Path, given: dict[str, Any]) -> pd.DataFrame:
    file = pyarrow.dataset.dataset(path, format="parquet")
    columns = _used(file.schema.names, given)
    rows = min(file.count_rows(), given.get("nrows") or MAX_ROWS + 1)
    _check_size(rows, len(columns))
    frame: pd.DataFrame = file.head(rows, columns=columns).to_pandas()
    # To the file, a named index is a column like any other.
    stored = [name for name in frame.index.names if name in columns and name not in frame]
    return frame.reset_index(stored) if stored else frame


def _workbook(path: Path, wanted: Wanted, given: dict[str, Any], notes: list[str]) -> pd.DataFrame:
    with pd.ExcelFile(path, engine=given.get("engine", "openpyxl")) as book:
        sheet = given.get("sheet_name", 0)
        if not isinstance(sheet, str | int):
            raise ValueError("sheet_name must name one sheet")

        def header(sheet: str | int) -> tuple[tuple[int, ...], int]:
            head = book.parse(sheet, header=None, nrows=HEAD, dtype=str, na_filter=False)
            return find_header(head.fillna("").to_numpy().tolist(), wanted)

        if "sheet_name" not in given and not header(0)[0][0]:
            holders = [name for name in book.sheet_names[1:] if header(name)[0][0]]
            if len(holders) > 1:
                choice = option(sheet_name=holders[0])
                raise ValueError(
                    f"the sheets {holders} all have the target; choose, as in {choice}"
                )
            if holders:
                sheet = holders[0]
                notes.append(f"The table is read from the sheet {sheet!r}.")
        options = _options(given, object, header(sheet)[1], notes) | {"sheet_name": sheet}
        options = {k: v for k, v in options.items() if k not in ("engine", "dayfirst")}
        frame: pd.DataFrame = book.parse(**{"nrows": MAX_ROWS + 1} | options)
    return frame.infer_objects()


def _csv(path: Path, wanted: Wanted, given: dict[str, Any], notes: list[str]) -> pd.DataFrame:
    text = {"encoding": "utf-8-sig"} | {
        k: given[k]
        for k in ("encoding", "encoding_errors", "compression", "skiprows")
        if k in given
    }
    whole_lines = {"sep": "\x1f", "names": [0], "index_col": False, "quoting": csv.QUOTE_NONE}
    head = pd.read_csv(
        path,
        nrows=HEAD,
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        **whole_lines,
        **text,
    )
    lines = [f"{line}\n" for line in head[0]]
    if sum(line[0] == "#" for line in lines) == HEAD and not given.keys() & {"comment", "header"}:
        raise ValueError(f"it opens with {HEAD} comment lines or more; pass how many as skiprows")
    named = given.get("sep") or given.get("delimiter") or ""
    separator, top = find_layout(lines, wanted, named) if len(named) <= 1 else (named, 0)
    options = text | {"index_col": False, "skipinitialspace": True}
    options |= _options(given, TEXT, top, notes)
    if not named:
        options["sep"] = separator
    if given.get("skipfooter") or len(named.encode()) > 1:
        options.setdefault("engine", "python")
    if not given.get("skipfooter"):
        start = pd.read_csv(path, **options | {"nrows": HEAD})
        _check_size(0, start.shape[1])
        options.setdefault("nrows", _most_rows(start.shape[1]) + 1)
        if options.get("dtype") is TEXT:
            # pandas reads columns that open with clear decimal points faster, and in less memory.
            # The first stays text, as evidence of the file's decimal mark.
            clear = [c for c in start if _has_clear_points(start[c]) and not declared(c, given)]
            options["dtype"] = dict.fromkeys(start.columns.difference(clear[1:], sort=False), TEXT)
    frame: pd.DataFrame = pd.read_csv(path, **options)
    return frame


def _has_clear_points(cells: pd.Series) -> bool:
    return decimal_marks(cells.dropna()) == "." and all_match(cells.dropna(), r"[-+.\deE]+")


def _options(given: dict[str, Any], as_written: Any, top: int, notes: list[str]) -> dict[str, Any]:
    """What pandas is told. Unless the user has it convert cells, it leaves them as written."""
    options = dict(given)
    if "keep_default_na" not in given:
        marks = given.get("na_values")
        extra = [] if isinstance(marks, dict) else gap_marks("", given)
        options |= {"keep_default_na": False, "na_values": MISSING + extra}
    kinds = given.get("dtype")
    names = map(tidy, kinds) if isinstance(kinds, dict) else [""]
    only_text = all(declared(name, given) in (None, str, "category") for name in names)
    usual_marks = all(
        (given.get(key) or ".") in ".,'’ \xa0\u202f" for key in ("decimal", "thousands")
    )
    if only_text and usual_marks and not given.keys() & _FOR_PANDAS:
        options = {k: v for k, v in options.items() if k not in _FOR_CELLS} | {"dtype": as_written}
    if top and not given.keys() & {"skiprows", "header", "names"}:
        options["skiprows"] = top
        notes.append(f"The header is taken from row {top + 1}, and the rows above are left out.")
    return options
