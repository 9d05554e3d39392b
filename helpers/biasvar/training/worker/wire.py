"""Arrays as text, exact and the same in every version of NumPy."""

from __future__ import annotations

import base64
from typing import Any

import numpy as np


def pack(values: Any) -> list[Any]:
    array = np.asarray(values, dtype="<f8")
    return [array.shape, base64.b64encode(array.tobytes()).decode()]


def unpack(packed: list[Any]) -> Any:
    """A row-major array of its own: some libraries assume that order, and some edit their input."""
    shape, text = packed
    return np.frombuffer(base64.b64decode(text), dtype="<f8").reshape(shape).copy()
