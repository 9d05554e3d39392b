"""A file to a frame in one pandas call, and checks that the frame is the table that was meant."""

import codecs
import csv
import json
import shlex
import unicodedata
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import Any

import pandas as pd

MAX_MEGABYTES = {"CSV": 100, "xlsx": 25}
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000

# pandas' own list has "None" too, which is a common class: "None", "Mild", "Severe".
MISSING = ["", "NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "nan", "NULL", "null"]


_UNREADABLE = (ValueError, TypeError, LookupError, OSError, EOFError, SyntaxError)


def tidy(text: object) -> str:
    """One spelling for text that looks the same: single spaces, and composed accents."""
    return unicodedata.normalize("NFC", " ".join(str(text).split()))


def option(**options: Any) -> str:
    """How to pass reader options, to ``load_table`` and to a notebook."""
    keywords = ", ".join(f"{name}={value!r}" for name, value in options.items())
    quoted = shlex.quote(json.dumps(options, ensure_ascii=False))
    return f"{keywords} (to a notebook: -p read_options {quoted})"


def layout_advice(path: Path) -> str:
    other = "sheet_name for another sheet" if _is_workbook(path) else "sep to name the separator"
    return (
        f"If a title or other lines stand above the header, pass their number, as in "
        f"{option(skiprows=1)}. Pass {other}, and header=None if there is no header."
    )


def read(path: Path, options: dict[str, Any]) -> pd.DataFrame:
    """The file's cells under distinct names. The index counts the rows below the header."""
    kind = "xlsx" if _is_workbook(path) else "CSV"
    if path.suffix.lower() in (".xls", ".ods", ".numbers", ".parquet", ".feather", ".json"):
        raise ValueError(f"{path.suffix} files are not read; save the table as CSV or xlsx")
    if path.stat().st_size == 0:
        raise ValueError("the file is empty")
    if path.stat().st_size > MAX_MEGABYTES[kind] * 1e6 and "nrows" not in options:
        raise ValueError(
            f"the file is over the limit of {MAX_MEGABYTES[kind]} MB for {kind}. Save a random "
            f"sample of its rows, or read the first ones with {option(nrows=100_000)}"
        )
    if options.keys() & {"chunksize", "iterator"}:
        raise ValueError("chunksize and iterator do not give one table; pass nrows instead")
    frame = _parse(path, options).reset_index(drop=True)
    if len(frame) > MAX_ROWS:
        raise ValueError(f"the table is over the limit of {MAX_ROWS:,} rows; save a random sample")
    if frame.shape[1] > MAX_COLUMNS:
        raise ValueError(f"the table is over the limit of {MAX_COLUMNS:,} columns; pass usecols")
    frame.columns = [tidy(name) or "Unnamed: " for name in frame.columns]
    unnamed = frame.columns.str.startswith("Unnamed: ")
    keep = ~unnamed | frame.notna().any().to_numpy()
    frame, unnamed = frame.loc[:, keep], unnamed[keep]
    if frame.shape[1] < 2:
        found = f"only the column {frame.columns[0][:80]!r}" if frame.shape[1] else "no columns"
        raise ValueError(f"found {found}, but need a target and a feature. {layout_advice(path)}")
    if unnamed.sum() > max(1, len(unnamed) / 2 - 1):
        raise ValueError(f"{unnamed.sum()} columns have no name. {layout_advice(path)}")
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise ValueError(f"two columns are called {twice!r}; rename one")
    return frame


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def _empty_rows_on_top(path: Path) -> int:
    """pandas would look for the separator and the header in the first of them."""
    with path.open("rb") as file:
        top = file.read(10_000).removeprefix(codecs.BOM_UTF8)
    return top.count(b"\n", 0, len(top) - len(top.lstrip(b" ,;\t\r\n")))


def _declares_only_text(dtype: Any) -> bool:
    text = (str, object, "str", "string", "object", "category")
    return isinstance(dtype, dict) and all(kind in text for kind in dtype.values())


def _parse(path: Path, given: dict[str, Any]) -> pd.DataFrame:
    try:
        with warnings.catch_warnings():
            # openpyxl warns of styles it ignores; pandas only warns when it cuts off long rows.
            warnings.simplefilter("ignore")
            warnings.simplefilter("error", pd.errors.ParserWarning)
            reader = pd.read_excel if _is_workbook(path) else pd.read_csv
            frame = reader(path, **_options(path, given))
    except UnicodeError as error:
        raise ValueError(
            f"the file is not {given.get('encoding', 'UTF-8')} text. Save it as CSV UTF-8, or name "
            f"its encoding, such as 'utf-16' or {option(encoding='cp1252')}"
        ) from error
    except pd.errors.EmptyDataError as error:
        raise ValueError("the file is empty") from error
    except (pd.errors.ParserError, pd.errors.ParserWarning, csv.Error) as error:
        raise ValueError(
            f"the rows do not fit the header ({str(error).strip()}). {layout_advice(path)}"
        ) from error
    except (*_UNREADABLE, zipfile.BadZipFile, zlib.error) as error:
        detail = error.strerror if isinstance(error, OSError) and error.strerror else error
        how = f" with the options {given}" if given else ""
        raise ValueError(f"cannot read the file{how}: {detail}") from error
    if isinstance(frame, dict):
        raise ValueError("sheet_name must name one sheet")
    return frame


def _options(path: Path, given: dict[str, Any]) -> dict[str, Any]:
    options = dict(given)
    extra = given.get("na_values", [])
    if "keep_default_na" not in given and not isinstance(extra, dict):
        extra = list(extra) if pd.api.types.is_list_like(extra) else [extra]
        options |= {"keep_default_na": False, "na_values": MISSING + extra}
    if "skipfooter" not in given:
        options.setdefault("nrows", MAX_ROWS + 1)
    if _is_workbook(path):
        # read_excel has no dayfirst; `_cells` applies it to dates that were typed as text.
        return {"engine": "openpyxl"} | {k: v for k, v in options.items() if k != "dayfirst"}
    if given.keys() & {"decimal", "thousands"} and _declares_only_text(given.get("dtype", {})):
        # pandas applies these marks loosely: with thousands=".", the date 05.01.2023 becomes a
        # number, and with decimal=",", 1.200 can become 1.2. `_cells` is strict about both.
        options = {k: v for k, v in options.items() if k not in ("decimal", "thousands")}
        options["dtype"] = object
    defaults: dict[str, Any] = {"encoding": "utf-8-sig", "index_col": False}
    if not given.keys() & {"skiprows", "header"}:
        defaults["skiprows"] = _empty_rows_on_top(path)
    if "sep" not in given and "delimiter" not in given:
        defaults |= {"sep": None, "engine": "python"}
    elif "skipfooter" in given or len(given.get("sep") or given.get("delimiter") or "") != 1:
        defaults |= {"engine": "python"}
    return defaults | {"skipinitialspace": True} | options
