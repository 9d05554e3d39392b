"""A parsed model and its values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from biasvar._common.types import Floats
from biasvar.symbolic._dialects import Dialect
from biasvar.symbolic._operators import ADD, SUB, Node, Operator

if TYPE_CHECKING:
    import sympy

_BLOCK = 16_384
"""Rows at a time, so that the parts of a long formula take little memory."""


@dataclass(frozen=True, eq=False)
class Model:
    """A formula, as ``parse`` returns it."""

    text: str
    variables: tuple[str, ...]
    program: tuple[Node, ...] = field(repr=False)
    """Its operators, variables and constants, in postfix order."""
    literals: Mapping[int, str] = field(repr=False)
    """How each number was written, by its place in the program."""
    dialect: Dialect = field(repr=False)

    @property
    def size(self) -> int:
        """The number of operators, variables and constants, as written."""
        return len(self.program)

    def predict(self, X: ArrayLike) -> Floats:
        """The model's value for each row of ``X``, of shape (rows, variables).

        The columns of a frame are matched to the variables by name, in any order, and other
        columns are ignored. An array is read by position.

        Where the formula is undefined and its dialect does not protect it, the value is NaN or
        infinite.
        """
        columns = self.columns(X)
        values = np.empty(columns.shape[1])
        for start in range(0, len(values), _BLOCK):
            block = columns[:, start : start + _BLOCK]
            values[start : start + _BLOCK] = self._evaluate(block)
        return self.finish(values, len(values))

    def to_sympy(self) -> "sympy.Expr":
        """The same function in SymPy, with each protected operator spelt out."""
        from biasvar.symbolic._sympy import to_sympy

        return to_sympy(
            self.program, self.literals, self.variables, self.dialect.fallback, self._fill()
        )

    @np.errstate(all="ignore")
    def _evaluate(self, columns: Floats) -> Any:
        """An array, or one number if the program has no variable."""
        stack: list[Any] = []
        for node in self.program:
            if isinstance(node, Operator):
                arguments = [stack.pop() for _ in node.slopes][::-1]
                stack.append(node.value(*arguments))
            else:
                stack.append(columns[node] if isinstance(node, int) else np.float64(node))
        return stack[0]

    def columns(self, X: ArrayLike) -> Floats:
        """``X`` as the program reads it: of shape (variables, rows)."""
        rows = np.asarray(self._by_name(X), dtype=float)
        if rows.ndim != 2 or rows.shape[1] != len(self.variables):
            raise ValueError(f"X must have shape (rows, {len(self.variables)}), not {rows.shape}")
        return np.ascontiguousarray(rows.T)

    def _by_name(self, X: Any) -> Any:
        """The variables' columns, if ``X`` is a frame of pandas, Polars or pyarrow with names."""
        names = list(getattr(X, "column_names", getattr(X, "columns", ())))
        if not any(isinstance(name, str) for name in names):
            return X
        if missing := [name for name in self.variables if name not in names]:
            raise ValueError(
                f"X has no column for the variables {missing}. Rename its columns, or pass an "
                "array to match them by position"
            )
        return np.column_stack([np.asarray(X[name], dtype=float) for name in self.variables])

    def finish(self, result: Any, rows: int) -> Floats:
        """The program's result as predictions, with the dialect's fallback where it has none."""
        values = np.full(rows, result, dtype=float)
        if self.dialect.fallback == "nan_to_zero":
            values[np.isnan(values)] = 0.0
        elif self.dialect.fallback == "itea":
            values[~np.isfinite(values)] = self._fill()
        return values

    def _fill(self) -> float:
        """The prediction where the formula has none, in a dialect with a fallback.

        SRBench's ITEA gives 0. The Python ITEA gives the intercept, which it prints last.
        """
        if self.dialect.fallback == "itea" and "x_" in self.text and self.size > 2:
            last, operator = self.program[-2:]
            if isinstance(last, float) and operator in (ADD, SUB):
                return last if operator is ADD else -last
        return 0.0
