"""What each column is for. A feature's role never depends on the target, so it leaks nothing."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

MAX_CATEGORIES = 20
_MAX_NUMBERED_CLASSES = 10

_ID_WORDS = {"key", "idx", "unnamed", "rownames", "rowid", "no", "nr", "number", "code", "ref"}

_TREATMENTS = {
    "number": "kept as a number",
    "date": "split into days since 1970, month and weekday",
    "category": "one indicator for each value",
    "identifier": "left out: it names rows, or is free text",
    "constant": "left out: it never varies",
}


def is_classification(y: ArrayLike) -> bool:
    """Whether a target holds classes: text, booleans, or at most ten different whole numbers."""
    target = y if isinstance(y, pd.Series) else pd.Series(np.ravel(y))
    target = target.dropna().infer_objects()
    if target.dtype.kind not in "iuf":
        return True
    return bool(target.nunique() <= _MAX_NUMBERED_CLASSES and (target % 1 == 0).all())


def roles(X: pd.DataFrame) -> dict[Hashable, str]:
    """A key of ``_TREATMENTS`` for each column."""
    found = {name: _role(X[name]) for name in X}
    # A column that counts 1, 2, 3, … is a row number, unless it is all that there is to learn from.
    counters = [name for name in X if found[name] == "number" and _counts_rows(X[name])]
    if len(counters) < sum(role not in ("identifier", "constant") for role in found.values()):
        found |= dict.fromkeys(counters, "identifier")
    return found


def column_report(X: pd.DataFrame) -> pd.DataFrame:
    """A row for each column of ``X``: what ``preprocessor(X)`` takes it for, and does with it."""
    rows = []
    for name, role in roles(X).items():
        distinct, missing = X[name].nunique(), int(X[name].isna().sum())
        treatment = _TREATMENTS[role]
        if role == "category" and distinct > MAX_CATEGORIES:
            treatment = f"one indicator for each of the {MAX_CATEGORIES} commonest values"
        if missing and role == "category":
            treatment += "; a gap counts as a value"
        elif missing and role in ("number", "date"):
            treatment += "; gaps get the training median"
        if assumed := X.attrs.get("column_notes", {}).get(name):
            treatment += f"; {assumed}"
        rows.append((name, role, distinct, missing, treatment))
    return pd.DataFrame(rows, columns=["column", "kind", "distinct", "missing", "treatment"])


def _role(column: pd.Series) -> str:
    distinct, present = column.nunique(), column.count()
    if distinct <= 1:
        # A column of ticks and blanks says something, though it has one value.
        return "category" if 0 < present < len(column) else "constant"
    if column.dtype.kind == "M":
        return "date"
    many = distinct > MAX_CATEGORIES or distinct == present >= 10
    if column.dtype.kind not in "biuf":
        return "identifier" if many and distinct > present / 2 else "category"
    words = [w.lower() for w in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(column.name))]
    if not (words and many and (column.dropna() % 1 == 0).all()):
        return "number"
    # Prices can all differ too, so a number is an identifier only if its name says so.
    named = "id" in (words[0], words[-1]) or (distinct == present and words[-1] in _ID_WORDS)
    return "identifier" if named else "number"


def _counts_rows(column: pd.Series) -> bool:
    if len(column) < 10 or column.hasnans:
        return False
    # Some numbers may be gone, with the rows that were dropped or held out.
    within = column.between(0, 1.5 * len(column)).all()
    return bool(within and (column % 1 == 0).all() and column.is_unique)
