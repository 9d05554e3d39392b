"""A model as a typeset formula, in the order and with the operators that it was printed with."""

import math
import re
from functools import lru_cache

from biasvar.symbolic._model import Model

_CONDITION, _SUM, _PRODUCT, _POWER, _ATOM = range(5)
_GREEK = "alpha|beta|gamma|delta|epsilon|theta|kappa|mu|rho|sigma|chi|omega"
_AROUND = {"sqrt": (r"\sqrt{", "}"), "abs": (r"\left|", r"\right|")}
_BETWEEN = {"lt": "<", "le": r"\le", "gt": ">", "ge": r"\ge", "eq": "=", "ne": r"\ne"}
_BETWEEN |= {"and": r"\land", "or": r"\lor"}


def latex(model: Model, digits: int = 3, longest: int = 60) -> str:
    """LaTeX for ``model``, with constants to ``digits`` digits.

    Of a sum with over ``longest`` nodes only the first terms are shown, and of any other
    formula that long, the outer part. Protected operators look like the ordinary ones.
    """
    stack: list[tuple[str, int, int]] = []  # text, how tightly it binds, nodes shown
    for place, node in enumerate(model.program):
        if isinstance(node, int):
            stack.append((_variable(model.variables[node]), _ATOM, 1))
        elif isinstance(node, float):
            stack.append((*_constant(node, place in model.literals, digits), 1))
        else:
            arguments = stack[-len(node.slopes) :]
            del stack[-len(node.slopes) :]
            if len(arguments) == 3 and sum(size for _, _, size in arguments) >= longest:
                arguments = [
                    a if a[2] < longest / 3 else (r"(\cdots)", _ATOM, 1) for a in arguments
                ]
            while len(arguments) == 2 and arguments[0][2] + arguments[1][2] >= longest:
                if node.name in ("add", "sub") and arguments[1][2] < longest / 2:
                    kept = _bracket(arguments[0][:2], _SUM).removesuffix(r" + \cdots")
                    stack.append((kept + r" + \cdots", _SUM, longest - 1))
                    break
                smaller, larger = (0, 1) if arguments[0][2] < arguments[1][2] else (1, 0)
                if arguments[smaller][2] <= 2:
                    arguments[larger] = (*arguments[larger][:2], longest - 3)
                else:
                    arguments[smaller] = (r"(\cdots)", _ATOM, 1)
            else:
                size = 1 + sum(size for _, _, size in arguments)
                stack.append((*_apply(node.name, [a[:2] for a in arguments]), size))
    return stack[0][0]


def _apply(name: str, arguments: list[tuple[str, int]]) -> tuple[str, int]:
    (a, _), (b, _) = arguments[0], arguments[-1]
    first, last = arguments[0], arguments[-1]
    match name:
        case "add":
            a, b = _bracket(first, _SUM), _bracket(last, _SUM)
            return (f"{a} {b}" if b.startswith("-") else f"{a} + {b}"), _SUM
        case "sub":
            return f"{_bracket(first, _SUM)} - {_factor(last)}", _SUM
        case "neg":
            return f"-{_factor(last)}", _PRODUCT
        case "mul":
            right = _factor(last)
            dot = r" \cdot " if right[0].isdigit() else r"\,"
            return _bracket(first, _PRODUCT) + dot + right, _PRODUCT
        case "div":
            return rf"\frac{{{a}}}{{{b}}}", _POWER
        case "aq":
            return rf"\frac{{{a}}}{{\sqrt{{1 + {_bracket(last, _ATOM)}^2}}}}", _POWER
        case "pow":
            return f"{{{_bracket(first, _ATOM)}}}^{{{b}}}", _POWER
        case _ if name in _BETWEEN:
            return f"{_bracket(first, _SUM)} {_BETWEEN[name]} {_bracket(last, _SUM)}", _CONDITION
        case "piecewise":
            rows = rf"{a} & {arguments[1][0]} \\ {b} & \text{{otherwise}}"
            return rf"\begin{{cases}} {rows} \end{{cases}}", _CONDITION
        case "id":
            return first
        case "sqrt" | "abs":
            return _AROUND[name][0] + a + _AROUND[name][1], _ATOM
    inner = ", ".join(text for text, _ in arguments)
    return rf"\operatorname{{{name}}}\left({inner}\right)", _POWER


def _bracket(part: tuple[str, int], needed: int) -> str:
    return part[0] if part[1] >= needed else rf"\left({part[0]}\right)"


def _factor(part: tuple[str, int]) -> str:
    return _bracket(part, _ATOM if part[0].startswith("-") else _PRODUCT)


@lru_cache(maxsize=256)
def _variable(name: str) -> str:
    stem, index = re.findall(r"([^\W\d_]*)_?(.*)", name)[0]
    if re.fullmatch(_GREEK, stem):
        stem = "\\" + stem
    elif len(stem) > 1:
        stem = rf"\mathit{{{stem}}}"
    index = re.sub(r"[\W_]+", ",", index)
    return f"{{{stem}}}_{{{index}}}" if index else f"{{{stem}}}"


def _constant(value: float, written: bool, digits: int) -> tuple[str, int]:
    if not math.isfinite(value):
        return (r"\mathrm{NaN}" if math.isnan(value) else r"\infty"), _ATOM
    if not written and value in (math.pi, math.e):
        return (r"{\pi}" if value == math.pi else "e"), _ATOM
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    if exponent:
        return rf"{mantissa} \times 10^{{{int(exponent)}}}", _PRODUCT
    return mantissa, _PRODUCT if mantissa.startswith("-") else _ATOM
