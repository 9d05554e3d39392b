"""Text as numbers, with a point or a comma as the decimal mark."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from biasvar._delimited import NUMBER, grouping

_SIGN = "[-+−]?"
_CURRENCY = r"(?:[$€£¥₹]|USD|EUR|GBP|CHF|INR|JPY|CNY|CAD|AUD|Rs\.?) ?"
_DIGITS = r"(?:\d+(?:[,.'’ ]\d{2,3})*(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
NUMBER_LIKE = rf"[-+−–(<>'$€£¥₹ ]*{_DIGITS}[-)%$€£¥₹ ]*".replace(r"\d", r"\p{Nd}")
_WITH_UNIT = re.compile(rf"{_SIGN}({_CURRENCY})?{_SIGN}{_DIGITS}( ?[^\d\s]{{1,8}})?")


def matches(text: pd.Series, pattern: str) -> pd.Series:
    # pandas' own method spends milliseconds on the pattern, which a wide table multiplies.
    found = pc.match_substring_regex(pa.array(text.array), f"^(?:{pattern})$").fill_null(False)
    return pd.Series(found.to_numpy(zero_copy_only=False), text.index)


def all_match(text: pd.Series, pattern: str) -> bool:
    # The first values settle most columns, at no cost.
    if not all(re.fullmatch(pattern, value, re.ASCII) for value in text.array[:20]):
        return False
    return bool(matches(text, pattern).all())


def decimal_marks(text: pd.Series) -> str:
    """The decimal marks with which all of ``text`` is numbers: both for ``1.200``, or for ``7``."""
    return "".join(mark for mark, pattern in NUMBER.items() if all_match(text, pattern))


def to_numbers(text: pd.Series, decimal: str) -> pd.Series:
    if not all_match(text, rf"-?\d[-+\deE{decimal}]*"):
        text = text.str.replace(grouping(decimal), "", regex=True).str.replace("−", "-")
    if decimal == ",":
        text = text.str.replace(",", ".")
    # As floats, long codes would run together.
    kind = "int64" if all_match(text, r"-?[1-8]?\d{1,18}") else "float64"
    return text.astype(f"{kind}[pyarrow]").astype(kind)


def with_unit(values: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Which values carry the usual currency or unit, and all values without it."""
    found = filter(None, (_WITH_UNIT.fullmatch(value[:60]) for value in values[:100]))
    usual = pd.Series([unit for m in found if (unit := m[1] or m[2])], dtype=object).mode()
    if usual.empty:
        return matches(values, ""), values
    bare = values.str.replace(usual[0], "", n=1, regex=False)
    at_an_end = values.str.lstrip("-+−").str.startswith(usual[0]) | values.str.endswith(usual[0])
    return at_an_end.astype(bool) & matches(bare, _SIGN + _DIGITS), bare
