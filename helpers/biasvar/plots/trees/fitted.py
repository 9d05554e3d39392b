"""A fitted classification tree: all of it, its readable top, and the sizes of its leaves."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy.stats import binomtest

from biasvar.plots import theme
from biasvar.plots.trees.layout import lay_out
from biasvar.trees.cutting import cut_back, node_depths
from biasvar.trees.inspection import node_counts

MAX_LEAVES = 3000
"""Past this, Graphviz is slow and the page is solid ink."""
_CLASSES = [(theme.NOISE, "o"), (theme.INK, "x"), (theme.MODEL, "s"), ("#cc79a7", "^")]
_OTHER = (theme.MUTED, "+")
_LINE = 26
"""Characters in a line of a node's box."""


def whole_tree(tree: Any, class_names: Sequence[str], title: str) -> Figure:
    """Every node of the tree, with each leaf marked by the class that it predicts."""
    if tree.get_n_leaves() > MAX_LEAVES:
        tree = cut_back(tree, max_leaf_nodes=MAX_LEAVES)
        title += f" (the first {MAX_LEAVES:,} are drawn)"
    nodes, depths = tree.tree_, node_depths(tree)
    points = np.column_stack([lay_out(tree), depths])
    inner = np.flatnonzero(nodes.children_left >= 0)
    sides = (nodes.children_left, nodes.children_right)
    edges = [points[[node, side[node]]] for node in inner for side in sides]
    fig, ax = theme.figure(theme.literal(title), height=4.2)
    scale = np.clip(30 / np.sqrt(len(points)), 0.5, 3)
    ax.add_collection(LineCollection(edges, colors=theme.MUTED, linewidths=0.4 * scale))
    predicted = np.minimum(nodes.value[:, 0].argmax(axis=1), len(_CLASSES))
    predicted[inner] = -1
    for code in np.unique(predicted[predicted >= 0]):
        colour, marker = [*_CLASSES, _OTHER][code]
        name = "another class" if code == len(_CLASSES) else class_names[code]
        label = theme.literal(f"leaf that predicts {_clip(name, 40)}")
        style = {"s": 12 * scale**1.5, "linewidths": 0.7 * scale, "zorder": 3, "label": label}
        ax.scatter(*points[predicted == code].T, color=colour, marker=marker, **style)
    ax.set(xlim=(-0.02, 1.02), ylim=(depths.max() + 0.5, -0.5), xticks=[], ylabel="depth")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.spines["bottom"].set_visible(False)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, markerscale=1.5 / scale**0.75)
    fig.set_label("Every branch of a decision tree, drawn from the root downwards.")
    return fig


def tree_top(
    tree: Any, X: Any, y: Any, feature_names: Sequence[str], class_names: Sequence[str], title: str
) -> Figure:
    """The first three levels, left to right, with the true counts of the training rows ``X, y``."""
    top = cut_back(tree, max_depth=2)
    nodes, depths, counts = top.tree_, node_depths(top), node_counts(top, X, y)
    leaves_below = pd.Series(tree.apply(X)).groupby(top.apply(X)).nunique()
    down = lay_out(top, lanes=True)
    labels, answers = [], {}
    for node, count in enumerate(counts):
        if nodes.children_left[node] >= 0:
            feature = nodes.feature[node]
            column = np.asarray(X)[:, feature].astype(float)
            head, answers[node] = _question(feature_names[feature], column, nodes.threshold[node])
        elif leaves_below.get(node, 1) > 1:
            head = f"subtree of {leaves_below[node]:,} leaves"
        else:
            head = f"leaf: {class_names[nodes.value[node, 0].argmax()]}"
        labels.append("\n".join([*_wrap(head), *_count_lines(count, class_names)]))

    # Enough height for the tallest box to fit the narrowest gap between neighbours.
    box = 0.155 * max(label.count("\n") + 1 for label in labels) + 0.14
    gaps = np.concatenate([np.diff(np.sort(down[depths == d])) for d in np.unique(depths)])
    span = box / gaps.min() if len(gaps) else box
    fig, ax = theme.figure(theme.literal(title), height=span + box + 0.7)
    for node, label in enumerate(labels):
        shares = nodes.value[node, 0]
        # Two classes shade from white to colour; with more, the shade shows how pure the node is.
        tint = 0.55 * (shares[1] if len(shares) == 2 else shares.max())
        fill = 1 - tint * (1 - np.array(to_rgb(theme.MODEL)))
        frame = {"boxstyle": "round,pad=0.35", "fc": fill, "ec": theme.MUTED, "lw": 0.6}
        x, place = depths[node], down[node]
        ax.text(x, place, theme.literal(label), size=9, ha="center", va="center", bbox=frame)
        if nodes.children_left[node] >= 0:
            ends = down[[nodes.children_left[node], nodes.children_right[node]]]
            for answer, end in zip(answers[node], ends, strict=True):
                ax.plot([x, x, x + 1], [place, end, end], color=theme.MUTED, linewidth=0.8)
                _answer(ax, answer, x, end, above=end < place)
    margin = 0.55 * box / span
    ax.set(xlim=(-0.5, depths.max() + 0.5), ylim=(1 + margin, -margin))
    ax.set_axis_off()
    fig.set_label("The first levels of a tree, with each node's split and its class counts.")
    return fig


def leaf_evidence(sizes: pd.DataFrame, title: str) -> Figure:
    """Draw ``leaf_sizes``: how many leaves have each size, and how often they are right."""
    fig, (left, right) = theme.figure(theme.literal(title), columns=2)
    x = np.arange(len(sizes))
    left.bar_label(left.bar(x, sizes["leaves"], color=theme.MODEL), fmt="{:,.0f}", size=8)
    left.set(ylabel="number of leaves", title="Leaves of each size")
    left.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    left.margins(y=0.1)
    train = sizes["train_right"] / sizes["train_rows"]
    right.plot(x, train, marker="s", label="training set", **theme.LINES["train"])
    seen = sizes[sizes["test_rows"] > 0]
    share = (seen["test_right"] / seen["test_rows"]).to_numpy()
    pairs = zip(seen["test_right"], seen["test_rows"], strict=True)
    ends = np.array([binomtest(k, n).proportion_ci(method="wilson") for k, n in pairs])
    style = {"marker": "o", "capsize": 2, "label": "test set, with 95% interval"}
    right.errorbar(seen.index, share, abs(ends.T - share), **style, **theme.LINES["test"])
    right.set(ylim=(0, 1.05), ylabel="classified correctly", title="Accuracy of those leaves")
    right.yaxis.set_major_formatter(PercentFormatter(1))
    right.legend(loc="lower right")
    right.grid(axis="y")
    for ax in (left, right):
        ax.set_xticks(x, sizes["size"], size=8, rotation=30)
        ax.set_xlabel("training observations in the leaf")
    fig.set_label("A bar chart of leaf sizes, beside training and test accuracy for each size.")
    return fig


def _answer(ax: Any, answer: str, x: float, y: float, above: bool) -> None:
    offset, align = (0, 2 if above else -2), "bottom" if above else "top"
    ax.annotate(answer, (x + 0.05, y), offset, textcoords="offset points", va=align, size=9)


def _question(name: str, column: Any, threshold: float) -> tuple[str, tuple[str, str]]:
    """A split in words, and the answers that lead to its first and second child."""
    if " = " in name and np.isin(column, (0, 1)).all():
        return f"{name}?", ("no", "yes")
    # As few digits as leave every row on its side.
    sides = column.astype(np.float32) <= threshold
    for digits in range(4, 18):
        formatted = float(f"{threshold:.{digits}g}")
        if np.array_equal(column <= formatted, sides):
            break
    return f"{name} ≤ {formatted:,.15g}?", ("yes", "no")


def _count_lines(count: Any, class_names: Sequence[str]) -> list[str]:
    largest = np.sort(np.argsort(-count, kind="stable")[: 3 if len(count) == 3 else 2])
    lines = [f"{_clip(class_names[c], _LINE - 8)}: {count[c]:,}" for c in largest]
    if len(count) > len(largest):
        lines.append(f"others: {count.sum() - count[largest].sum():,}")
    return lines


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(_clip(text, 4 * _LINE), _LINE, break_on_hyphens=False)


def _clip(text: str, most: int) -> str:
    """Shortened in the middle, since the end holds the value or the threshold."""
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}"
