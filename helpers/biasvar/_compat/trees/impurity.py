from numpy.typing import ArrayLike

from biasvar.trees.impurity import _running, _target


def impurity(y: ArrayLike, criterion: str = "gini") -> float:
    """The impurity of a node that holds the targets ``y``."""
    return float(_running(_target(y, criterion), criterion)[-1])
