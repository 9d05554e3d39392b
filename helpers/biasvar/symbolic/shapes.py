"""What a formula looks like with its constants masked, and how far apart two such shapes are."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from biasvar.symbolic._model import Model
from biasvar.symbolic._operators import Operator
from biasvar.symbolic._tree_distance import edit_distance

MAX_NODES = 200
"""The edit distance of deep shapes takes seconds at this size, so larger ones are refused."""

_POWERS = {"square": 2, "cube": 3, "id": 1, "re": 1, "inv": -1, "quart": 4}


@dataclass(frozen=True)
class _Product:
    """Whole powers of factors, and perhaps a constant. With no factor it is that constant."""

    powers: dict[str, int] = field(default_factory=dict)
    scaled: bool = False

    def __str__(self) -> str:
        factors = [f if k == 1 else _node(f"^{k}", f) for f, k in self.powers.items()]
        if self.scaled or not factors:
            factors.append("{c}")
        return _chain("*", factors)


_Form = float | list[_Product]
"""A constant, which keeps its value in case it is an exponent, or the terms of a sum."""


def shape(model: Model) -> str:
    """The canonical tree in bracket notation, such as ``{+{*{c}{x0}}{c}}``.

    Parts without a variable become ``c``, and so does a sign. Sums and products are flattened and
    sorted, and equal terms or factors are collected. Whole exponents stay. Nothing is multiplied
    out, so the work is bounded by the model's size.
    """
    stack: list[_Form] = []
    for node in model.program:
        if isinstance(node, Operator):
            stack.append(_apply(node, [stack.pop() for _ in node.slopes][::-1]))
        else:
            stack.append(node if isinstance(node, float) else [_Product({f"{{x{node}}}": 1})])
    return _text(stack[0])


def nodes(tree: str) -> int:
    return tree.count("{")


def distance(first: str, second: str) -> int:
    """The fewest insertions, deletions and relabellings of nodes from one shape to the other."""
    if (largest := max(nodes(first), nodes(second))) > MAX_NODES:
        raise ValueError(f"a shape has {largest:,} nodes; the limit is {MAX_NODES}")
    return 0 if first == second else edit_distance(first, second)


def _apply(operator: Operator, arguments: list[_Form]) -> _Form:
    constants = [np.float64(argument) for argument in arguments if isinstance(argument, float)]
    if len(constants) == len(arguments):
        with np.errstate(all="ignore"):
            return float(operator.value(*constants))
    first, last = arguments[0], arguments[-1]
    match operator.name:
        case "add":
            return _terms(first) + _terms(last)
        case "sub" | "neg":
            negated = [_Product(term.powers, scaled=True) for term in _terms(last)]
            return (_terms(first) if operator.name == "sub" else []) + negated
        case "mul" | "div":
            return _multiply((first, 1), (last, 1 if operator.name == "mul" else -1))
        case "pow" if isinstance(last, float) and last.is_integer():
            return _multiply((first, int(last)))
        case name if name in _POWERS:
            return _multiply((first, _POWERS[name]))
    return [_Product({_node(operator.name, *map(_text, arguments)): 1})]


def _multiply(*factors: tuple[_Form, int]) -> _Form:
    if len(factors) == 1 and factors[0][1] == 1:
        return factors[0][0]
    powers: Counter[str] = Counter()
    scaled = False
    for form, exponent in factors:
        terms = _collected(form)
        product = terms[0] if len(terms) == 1 else _Product({_text(form): 1})
        powers.update({factor: k * exponent for factor, k in product.powers.items()})
        scaled |= product.scaled and exponent != 0
    return [_Product({factor: k for factor, k in sorted(powers.items()) if k}, scaled)]


def _terms(form: _Form) -> list[_Product]:
    return [_Product(scaled=True)] if isinstance(form, float) else form


def _collected(form: _Form) -> list[_Product]:
    """Terms that differ only in their constant are one term, with a constant."""
    terms: dict[tuple[tuple[str, int], ...], _Product] = {}
    for term in _terms(form):
        key = tuple(term.powers.items())
        terms[key] = _Product(term.powers, term.scaled or key in terms)
    return list(terms.values())


def _text(form: _Form) -> str:
    return _chain("+", list(map(str, _collected(form))))


def _chain(label: str, children: list[str]) -> str:
    return children[0] if len(children) == 1 else _node(label, *sorted(children))


def _node(label: str, *children: str) -> str:
    return "{" + label + "".join(children) + "}"
