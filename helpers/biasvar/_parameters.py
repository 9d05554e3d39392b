"""A notebook's parameters: what it declares, and values converted to the declared types."""

import ast
import difflib
import io
import math
import re
import tokenize
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import yaml

MAX_SEED = 2**32 - 1
"""The largest that scikit-learn takes."""

_NOTHING = ("none", "null")
_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True)
_TRUTH |= dict.fromkeys(("false", "no", "off", "0"), False)


class ParameterError(ValueError):
    """A parameter that a notebook does not have, or a value that has no meaning."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of the stack, which would only bury the message.
        return [f"{type(self).__name__}: {self}"]


@dataclass(frozen=True)
class Parameter:
    """One assignment in a parameters cell. ``type`` and ``default`` are source text."""

    name: str
    type: str
    default: str
    help: str = ""

    def convert(self, value: Any) -> Any:
        """``value`` as the declared type. A default of ``None`` allows ``None``."""
        kind = f"{self.type} | None" if self.type and self.default == "None" else self.type
        try:
            result = _convert(value, kind)
        except (ValueError, TypeError, LookupError, OverflowError, yaml.YAMLError):
            raise ParameterError(f"{self.name} must be {_wanted(kind)}, not {value!r}") from None
        if self.name == "seed" and isinstance(result, int) and not 0 <= result <= MAX_SEED:
            raise ParameterError(f"seed must be between 0 and {MAX_SEED:,}, not {result}")
        return result


def declared(source: str) -> dict[str, Parameter]:
    """The parameters that a cell's source assigns."""
    statements = ast.parse(source).body
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    comments = {t.start[0]: t.string.lstrip("# ") for t in tokens if t.type == tokenize.COMMENT}
    found = {}
    for line in statements:
        match line:
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                kind = ast.unparse(line.annotation).strip("'")
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                kind = ""
            case _:
                continue
        comment = comments.get(line.end_lineno or 0, "")
        found[name] = Parameter(name, kind, ast.unparse(value), comment)
    return found


def check_names(names: Iterable[str], known: Collection[str], owner: str) -> None:
    """Refuse the first of ``names`` that is not ``known``, and suggest the nearest that is."""
    for name in names:
        if name not in known:
            near = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.5)
            hint = f" Did you mean {near[0]!r}?" if near else ""
            raise ParameterError(
                f"no parameter {name!r} in {owner}.{hint} "
                f"The parameters are: {', '.join(known) or 'none'}."
            )


def _options(kind: str) -> list[str]:
    """The members of a union: split at each bar outside brackets."""
    return [part.strip() for part in re.split(r"\|(?![^\[]*\])", kind)]


def _convert(value: Any, kind: str) -> Any:
    *first, last = sorted(_options(kind), key=lambda option: (option != "None", option == "str"))
    if isinstance(value, list) and last == "str" and first:
        *first, last = first
    for option in first:
        with suppress(ValueError, TypeError, LookupError):
            return _convert(value, option)
    outer, _, inner = last.removesuffix("]").partition("[")
    if outer == "list":
        return [_convert(item, inner) for item in _items(value, split=inner != "str")]
    return _CONVERTERS.get(outer, lambda same: same)(value)


def _items(value: Any, split: bool) -> list[Any]:
    if isinstance(value, list | tuple | range):
        return list(value)
    if not isinstance(value, str):
        return [value]
    if re.fullmatch(r"\s*\[.*\]\s*", value, re.DOTALL):
        # This loader leaves every item as text, for the declared type to decide.
        return list(yaml.load(value, yaml.BaseLoader))
    if split:
        return value.strip("() ").replace(",", " ").split()
    # A comma may belong to a path or a column's name, so bare text is one item.
    return [value] if value else []


def _none(value: Any) -> None:
    if str(value).strip().lower() not in _NOTHING:
        raise ValueError


def _float(value: Any) -> float:
    if isinstance(value, bool) or not math.isfinite(number := float(value)):
        raise ValueError
    return number


def _int(value: Any) -> int:
    if not (number := _float(value)).is_integer():
        raise ValueError
    return int(value) if re.fullmatch(r"[-+]?\d+", str(value)) else int(number)


def _str(value: Any) -> str:
    if isinstance(value, list | tuple | dict):
        raise TypeError
    return str(value)


def _dict(value: Any) -> dict[Any, Any]:
    if isinstance(value, str):
        value = yaml.safe_load(value) if value.strip() else {}
    # YAML reads {a:1}, without its space, as one key with no value.
    if not isinstance(value, dict) or any(v is None and ":" in str(k) for k, v in value.items()):
        raise TypeError
    return {key: _as_python(item) for key, item in value.items()}


def _as_python(value: Any) -> Any:
    """Mend what YAML leaves as text though Python would not: ``1e-3`` and ``None``."""
    if isinstance(value, dict):
        return _dict(value)
    if isinstance(value, list):
        return [_as_python(item) for item in value]
    if isinstance(value, str) and re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+", value):
        return float(value)
    return None if isinstance(value, str) and value == "None" else value


_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "None": _none,
    "bool": lambda value: _TRUTH[str(value).strip().lower()],
    "int": _int,
    "float": _float,
    "str": _str,
    "dict": _dict,
}

_WANTED = {
    "bool": "true or false",
    "int": "a whole number",
    "float": "a finite number",
    "str": "one piece of text",
    "dict": "a mapping such as {name: 1}",
    "list[int]": "a list of whole numbers such as [2, 4, 9]",
    "list[float]": "a list of numbers such as [0.1, 0.5]",
    "list[str]": "a list of names such as [a, b]",
}


def _wanted(kind: str) -> str:
    options = dict.fromkeys(_options(kind))
    return " or ".join(_WANTED.get(o) or _WANTED.get(o.partition("[")[0], o) for o in options)
