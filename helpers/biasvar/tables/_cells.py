"""Columns that the reader left as text: numbers and dates must not become categories."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from biasvar.tables._read import MISSING, option, tidy

_DIGITS = r"(?:\d+(?:[,.'’\s]\d{2,3})*(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
_NUMBER = re.compile(rf"[-+−–(<>'$€£¥₹\s]*{_DIGITS}[-)%$€£¥₹\s]*")
_CURRENCY = "USD|EUR|GBP|CHF|INR|JPY|CNY|CAD|AUD|Rs"
_WITH_UNIT = re.compile(rf"[-+−]?{_DIGITS}\s*([^\d\s]{{1,8}})|({_CURRENCY})\.?\s?-?{_DIGITS}")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){{1,2}}"
    rf"|\d\d?[-. ]+{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[T ,]+\d\d?:.*)?",
    re.IGNORECASE,
)
_LONGEST = 40
"""Longer text is no number and no date, so the patterns need not see it."""


def is_text(column: pd.Series) -> bool:
    return column.dtype == object or isinstance(column.dtype, pd.StringDtype)


def strip(column: pd.Series, options: dict[str, Any]) -> pd.Series:
    """Text in one spelling, without spaces round it. Cells that this leaves empty are missing."""
    if not is_text(column):
        return column
    cells = column.map(tidy, na_action="ignore")
    return cells.mask(cells.isin(MISSING if "keep_default_na" not in options else [""]))


def settle(column: pd.Series, options: dict[str, Any]) -> pd.Series:
    """The column as finite numbers, dates or true text, or a ValueError that says what to pass."""
    if is_text(column) and not is_declared(column, options):
        column = _from_text(column, options)
    if column.dtype.kind != "f":
        return column
    # scikit-learn's trees compute in single precision.
    if (huge := column.abs() > np.finfo(np.float32).max).any():
        raise ValueError(
            f"{_first(column[huge])}, which is infinite or too large. To treat it as missing, "
            f"pass {option(na_values=[str(column[huge].iloc[0])])}"
        )
    whole = ((column % 1 == 0) & (column.abs() < 2**53)).fillna(False).all()
    return column.astype("int64") if whole else column


def is_declared(column: pd.Series, options: dict[str, Any]) -> bool:
    """Whether the user has said what type the column has."""
    dtype = options.get("dtype")
    if isinstance(dtype, dict):
        return column.name in map(tidy, dtype)
    return dtype is not None


def _from_text(column: pd.Series, options: dict[str, Any]) -> pd.Series:
    counts = column.value_counts(sort=False)
    values = pd.Series(counts.index, dtype=object)
    numbers = _numbers(values, options.get("decimal", "."), options.get("thousands"))
    if numbers.notna().all():
        return column.map(dict(zip(values, numbers, strict=True))).astype(float)

    def mostly(pattern: re.Pattern[str]) -> bool:
        like = np.array([len(v) <= _LONGEST and bool(pattern.fullmatch(v)) for v in values])
        return bool(like.mean() > 0.5 or np.average(like, weights=counts) > 0.5)

    if mostly(_DATE):
        return _dates(column, options)
    if mostly(_NUMBER) or _share_a_unit(values):
        bad = column[column.isin(values[numbers.isna()])]
        raise ValueError(
            f"{_first(bad)}, which is not a number, in a column that looks like numbers "
            f"({len(bad):,} in all). {_number_advice(column, bad)}. {_label_advice(column)}"
        )
    return column


def _numbers(values: pd.Series, decimal: str, thousands: str | None) -> pd.Series:
    text = values.str.replace("−", "-")
    if thousands:
        mark = r"\s" if thousands.isspace() else re.escape(thousands)
        text = text.str.replace(rf"(?<=\d){mark}(?=(\d\d{mark})*\d{{3}}(?!\d))", "", regex=True)
    if decimal != ".":
        text = text.mask(text.str.contains(".", regex=False), "").str.replace(decimal, ".")
    return pd.to_numeric(text, errors="coerce")


def _share_a_unit(values: pd.Series) -> bool:
    found = (_WITH_UNIT.fullmatch(value) for value in values if len(value) <= _LONGEST)
    units = pd.Series([match[1] or match[2] for match in found if match], dtype=object)
    # A handful of values such as "1 year" and "2 year" serve well as categories.
    return len(units) > 10 and bool(units.value_counts().iloc[0] > len(values) / 2)


def _number_advice(column: pd.Series, bad: pd.Series) -> str:
    odd = pd.Series(bad.unique(), dtype=object)
    if column.name in set(odd):
        return "The header is repeated there: delete that row"
    markers = odd[~odd.str.contains(r"\d(?<!#DIV/0)")]
    values = pd.Series(column[~column.isin(markers)].dropna().unique(), dtype=object)
    missing = {"na_values": list(markers[:10])} if len(markers) else {}
    styles = [(".", None), (",", None), (".", ","), (",", "."), (",", " "), (".", " "), (".", "'")]
    fits = [style for style in styles if _numbers(values, *style).notna().all()]
    if not fits:
        return "Write plain numbers in one format, without words, units, currency or per cent signs"
    if fits[0] == (".", None):
        return f"If such cells mean 'missing', pass {option(**missing)}"
    if (",", None) in fits and (".", ",") in fits:
        return f"Pass {option(thousands=',', **missing)}, or decimal=',' if the comma is a decimal"
    decimal, thousands = fits[0]
    marks = {"decimal": decimal} if decimal != "." else {}
    return f"Pass {option(**marks, **({'thousands': thousands} if thousands else {}), **missing)}"


def _dates(column: pd.Series, options: dict[str, Any]) -> pd.Series:
    present = column.dropna()
    readings = [
        pd.to_datetime(column, format=style, errors="coerce", utc=True).dt.tz_localize(None)
        for style in _date_styles(present, options)
    ]
    complete = [dates for dates in readings if dates.count() == len(present)]
    if not complete:
        best = max(readings, key=lambda dates: int(dates.count()))
        raise ValueError(
            f"{_first(present[best.isna()])}, which does not fit the column's date format. Write "
            f"all dates alike, or pass na_values, or a format such as "
            f"{option(date_format='%d/%m/%y')}. {_label_advice(column)}"
        )
    if not all(dates.equals(complete[0]) for dates in complete):
        raise ValueError(
            f"{_first(present)}, and no date in the column shows whether day or month comes first. "
            f"Pass {option(dayfirst=True)}, or dayfirst=False"
        )
    return complete[0]


def _date_styles(present: pd.Series, options: dict[str, Any]) -> list[str]:
    first = next(value for value in present if _DATE.fullmatch(value))
    given = options.get("date_format")
    given = given.get(present.name) if isinstance(given, dict) else given
    if given:
        return ["ISO8601", given]
    if re.match(r"\d{4}", first):
        return ["ISO8601"]
    orders = [options["dayfirst"]] if "dayfirst" in options else [False, True]
    if short := re.fullmatch(r"\d\d?([-/.])\d\d?\1\d\d", first):
        return [short[1].join(["%d", "%m", "%y"] if d else ["%m", "%d", "%y"]) for d in orders]
    with warnings.catch_warnings():
        # pandas warns when a value such as 25/12/2024 overrules the order that it was asked for.
        warnings.simplefilter("ignore")
        guesses = [guess_datetime_format(first, dayfirst=order) for order in orders]
    return ["ISO8601", *filter(None, guesses)]


def _label_advice(column: pd.Series) -> str:
    return f"If the column holds labels, pass {option(dtype={column.name: 'str'})}"


def _first(cells: pd.Series) -> str:
    return f"column {cells.name!r} has {str(cells.iloc[0])[:60]!r} in data row {cells.index[0] + 1}"
