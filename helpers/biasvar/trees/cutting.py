"""Cut a grown tree back: one fit holds the tree for every tighter limit on its size.

A node's best split depends on its own rows alone, so a limit that only stops growth leaves the
splits above it as they were. The cut tree is one that refitting could give. Where two splits tie,
scikit-learn picks one at random, and a refit may pick the other.
"""

import copy
import heapq
import math
from collections.abc import Mapping, Sequence
from functools import cache
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

LIMITS = {"max_depth": None, "min_samples_split": 2, "max_leaf_nodes": None, "ccp_alpha": 0.0}
"""The parameters that cutting back can imitate, each with the value that sets no limit."""

_LEAF, _UNDEFINED = -1, -2


def final_step(estimator: Any) -> tuple[Any, str]:
    """The model at the end of a pipeline and the prefix of its parameters, or the model itself."""
    if type(estimator) is Pipeline:
        name, model = estimator.steps[-1]
        return model, f"{name}__"
    return estimator, ""


def can_cut(model: Any) -> bool:
    """Whether cutting back is sound: random draws, or a subclass, could change the splits."""
    return (
        type(model) in (DecisionTreeClassifier, DecisionTreeRegressor)
        and model.splitter == "best"
        and model.max_features is None
        and model.monotonic_cst is None
    )


@cache
def layout_is_known() -> bool:
    """Whether cutting back, which rests on scikit-learn's private layout, equals refitting."""
    x, y = np.random.default_rng(0).random((2, 40, 1))
    limits = {"max_depth": 4, "min_samples_split": 5, "max_leaf_nodes": 6, "ccp_alpha": 0.002}
    refitted = DecisionTreeRegressor(**limits).fit(x, y)
    try:
        cut = cut_back(loosen(refitted, [LIMITS]).fit(x, y), **limits)
        return np.allclose(cut.predict(x), refitted.predict(x))
    except (AttributeError, LookupError, TypeError, ValueError):
        return False


def loosen(estimator: Any, limits: Sequence[Mapping[str, Any]]) -> Any:
    """An unfitted copy of a tree, or of its pipeline, that grows far enough for all ``limits``.

    Each item holds all of ``LIMITS``. Raises ValueError for a value that the tree would refuse.
    """
    loose = clone(estimator)
    tree, _ = final_step(loose)
    for limit in limits:
        tree.set_params(**limit)._validate_params()
    depths, splits, leaves, _ = ([limit[name] for limit in limits] for name in LIMITS)
    # A budget of leaves is spent on other nodes once the other limits change.
    one_order = len({(d, s) for d, s in zip(depths, splits, strict=True)}) == 1
    one_unit = len({isinstance(split, Integral) for split in splits}) == 1
    tree.set_params(
        max_depth=None if None in depths else max(depths),
        min_samples_split=min(splits) if one_unit else 2,
        max_leaf_nodes=max(leaves) if one_order and None not in leaves else None,
        ccp_alpha=0.0,
    )
    return loose


def limits_of(tree: Any) -> dict[str, Any]:
    """The tree's own values of ``LIMITS``."""
    return {name: getattr(tree, name) for name in LIMITS}


def node_depths(tree: Any) -> NDArray[np.intp]:
    """The depth of each node of a fitted tree; the root's is 0."""
    return np.asarray(tree.tree_.compute_node_depths() - 1)


def cut_back(tree: Any, **limits: Any) -> Any:
    """A fitted copy of ``tree`` under tighter ``LIMITS``, such as ``max_depth=3``."""
    cut = copy.copy(tree)
    vars(cut).update(limits)
    grown = tree.tree_
    splits = grown.children_left != _LEAF
    if cut.max_depth is not None:
        splits &= node_depths(tree) < cut.max_depth
    least = cut.min_samples_split
    if not isinstance(least, Integral):
        least = math.ceil(least * grown.n_node_samples[0])
    # Depth only grows and rows only shrink along a path, so no split outlives its parent.
    splits &= grown.n_node_samples >= least
    if cut.max_leaf_nodes is not None:
        splits = _best_first(grown, splits, cut.max_leaf_nodes - 1)
    cut.tree_ = _subtree(grown, splits)
    # scikit-learn's own pruning, so that an alpha taken from its path rounds the same way.
    cut._prune_tree()
    return cut


def _best_first(grown: Any, allowed: NDArray[np.bool_], budget: int) -> NDArray[np.bool_]:
    """The splits made by always taking the open node that removes the most impurity."""
    left, right = grown.children_left, grown.children_right
    cost = grown.impurity * grown.weighted_n_node_samples
    change = cost[left] + cost[right] - cost
    splits = np.zeros_like(allowed)
    frontier = [(0.0, 0)] if allowed[0] else []
    while frontier and budget:
        _, node = heapq.heappop(frontier)
        splits[node] = True
        budget -= 1
        for child in (left.item(node), right.item(node)):
            if allowed[child]:
                heapq.heappush(frontier, (change.item(child), child))
    return splits


def _subtree(grown: Any, splits: NDArray[np.bool_]) -> Any:
    """The tree with only ``splits``, built by the route that unpickling takes."""
    kept = np.zeros_like(splits)
    kept[0] = kept[grown.children_left[splits]] = kept[grown.children_right[splits]] = True
    kind, shape, state = grown.__reduce__()
    nodes, inner = state["nodes"][kept], splits[kept]
    renumbered = np.cumsum(kept) - 1
    for side in ("left_child", "right_child"):
        nodes[side] = np.where(inner, renumbered[nodes[side]], _LEAF)
    nodes["feature"][~inner] = nodes["threshold"][~inner] = _UNDEFINED
    depth = int(grown.compute_node_depths()[kept].max()) - 1
    cut = kind(*shape)
    state.update(max_depth=depth, node_count=len(nodes), nodes=nodes, values=state["values"][kept])
    cut.__setstate__(state)
    return cut
