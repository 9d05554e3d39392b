"""Text as dates, in the one format that fits a whole column."""

import re
import warnings
from typing import Any

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from biasvar.tables._advice import first_cell, gap_advice, label_advice, option

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*\.?"
DATE = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){{1,2}}"
    rf"|\d\d?[-. ]+{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[T ,]+\d\d?:.{{2,24}})?"
)


def read_dates(column: pd.Series, options: dict[str, Any]) -> pd.Series:
    present = column.dropna()
    readings = [
        pd.to_datetime(column, format=style, errors="coerce", utc=True).dt.tz_localize(None)
        for style in _date_styles(present, options)
    ]
    complete = [dates for dates in readings if dates.count() == len(present)]
    if not complete:
        best = max(readings, key=lambda dates: int(dates.count()))
        bad = present[best.isna()]
        raise ValueError(
            f"{first_cell(bad)}, which does not fit the column's date format. Write all dates "
            f"alike, or give their format as date_format. {gap_advice(bad)}{label_advice(column)}"
        )
    if not all(dates.equals(complete[0]) for dates in complete):
        raise ValueError(
            f"{first_cell(present)}, and no date there shows whether day or month comes first. "
            f"Pass {option(dayfirst=True)}, or dayfirst=False"
        )
    return complete[0]


def _date_styles(present: pd.Series, options: dict[str, Any]) -> list[str]:
    first = next(value for value in present if re.fullmatch(DATE, value))
    given = options.get("date_format")
    given = given.get(present.name) if isinstance(given, dict) else given
    if given:
        return ["ISO8601", given]
    if re.match(r"\d{4}", first):
        return ["ISO8601"]
    if short := re.fullmatch(r"\d\d?([- ])[A-Za-z]{3}\1\d\d", first):
        return [short[1].join(["%d", "%b", "%y"])]
    orders = [options["dayfirst"]] if "dayfirst" in options else [False, True]
    if short := re.fullmatch(r"\d\d?([-/.])\d\d?\1\d\d", first):
        return [short[1].join(["%d", "%m", "%y"] if d else ["%m", "%d", "%y"]) for d in orders]
    with warnings.catch_warnings():
        # pandas warns when a value such as 25/12/2024 overrules the order that it was asked for.
        warnings.simplefilter("ignore")
        guesses = [guess_datetime_format(first, dayfirst=order) for order in orders]
    return ["ISO8601", *filter(None, guesses)]
