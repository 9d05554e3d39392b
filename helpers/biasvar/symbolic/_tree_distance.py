"""Zhang and Shasha's (1989) edit distance between ordered trees, at unit costs.

Shapes are wide and shallow, which is this algorithm's best case.
"""

import re
from typing import NamedTuple


class _Tree(NamedTuple):
    """Its nodes are numbered in postorder, so a subtree runs from its first leaf to its root."""

    labels: list[str]
    first_leaf: list[int]
    key_roots: list[int]
    """For each leaf, the highest node whose subtree begins with it."""


def edit_distance(first: str, second: str) -> int:
    """Between two trees in bracket notation, such as ``{+{a}{b}}``."""
    a, b = _read(first), _read(second)
    between_trees = [[0] * len(b.labels) for _ in a.labels]
    for root_b in b.key_roots:
        start = b.first_leaf[root_b]
        columns = [(j, b.labels[j], b.first_leaf[j] - start) for j in range(start, root_b + 1)]
        for root_a in a.key_roots:
            _compare_forests(a, root_a, columns, between_trees)
    return between_trees[-1][-1]


def _read(text: str) -> _Tree:
    labels: list[str] = []
    first_leaf: list[int] = []
    opened: list[tuple[str, int]] = []
    for token in re.findall(r"\{[^{}]*|\}", text):
        if token == "}":
            label, leaf = opened.pop()
            labels.append(label)
            first_leaf.append(leaf)
        else:
            opened.append((token[1:], len(labels)))
    highest = {leaf: node for node, leaf in enumerate(first_leaf)}
    return _Tree(labels, first_leaf, sorted(highest.values()))


def _compare_forests(
    a: _Tree, root: int, columns: list[tuple[int, str, int]], between_trees: list[list[int]]
) -> None:
    """Fill in ``between_trees`` for the pairs of subtrees that begin where these two do.

    ``rows[m][n]`` is the distance from the first m nodes of one to the first n of the other.
    """
    start = a.first_leaf[root]
    rows = [list(range(len(columns) + 1))]
    for i in range(start, root + 1):
        label, before, known = a.labels[i], a.first_leaf[i] - start, between_trees[i]
        above, without_subtree = rows[-1], rows[before]
        cost = above[0] + 1
        row = [cost]
        for n, (j, other_label, other_before) in enumerate(columns):
            if before or other_before:
                matched = without_subtree[other_before] + known[j]
                cost = min(cost + 1, above[n + 1] + 1, matched)
            else:
                matched = above[n] + (label != other_label)
                cost = known[j] = min(cost + 1, above[n + 1] + 1, matched)
            row.append(cost)
        rows.append(row)
