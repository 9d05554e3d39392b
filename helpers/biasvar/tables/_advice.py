"""The parts of a refusal: where the fault is, and the option that gets past it."""

import json
import shlex
from typing import Any

import pandas as pd


def option(**options: Any) -> str:
    """How to pass reader options, to ``load_table`` and to a notebook."""
    keywords = ", ".join(f"{name}={value!r}" for name, value in options.items())
    quoted = shlex.quote(json.dumps(options, ensure_ascii=False))
    return f"{keywords} (to a notebook: -p read_options {quoted})"


def first_cell(cells: pd.Series) -> str:
    return f"column {cells.name!r} has {str(cells.iloc[0])[:60]!r} in data row {cells.index[0] + 1}"


def gap_advice(cells: pd.Series) -> str:
    """Nothing if there are too many kinds of cell to list them all."""
    marks = list(map(str, cells.unique()))
    advice = f"If such cells mean 'missing', pass {option(na_values=marks)}. "
    return advice if len(marks) <= 10 else ""


def label_advice(column: pd.Series) -> str:
    return f"If the column holds labels, pass {option(dtype={column.name: 'str'})}"
