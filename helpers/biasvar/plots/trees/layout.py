"""Where each node of a tree goes on the page, by ``export_graphviz`` and Graphviz's ``dot``."""

from typing import Any

import numpy as np
import pygraphviz
from numpy.typing import NDArray
from sklearn.tree import export_graphviz


def lay_out(tree: Any, lanes: bool = False) -> NDArray[np.float64]:
    """Each node's place across its level, from 0 to 1, with a parent midway between its children.

    With ``lanes`` no leaf shares its place with another at any depth, which leaves room for text.
    """
    # Graphviz gets no names and sets no text: it ships without fonts, and reads marks in a label.
    dot = export_graphviz(tree, label="none", impurity=False, leaves_parallel=lanes)
    graph = pygraphviz.AGraph(string=dot)
    for node in graph.nodes():
        node.attr.update(label="", shape="point")
    for edge in graph.out_edges("0"):
        edge.attr["headlabel"] = ""
    # nslimit caps the search for the shortest edges, which in a large tree is nearly all the work.
    effort = {"nslimit": 0.5} if tree.get_n_leaves() > 200 else {}
    graph.graph_attr.update(ordering="out", splines="none", **effort)
    graph.layout("dot")
    left, right = tree.tree_.children_left, tree.tree_.children_right
    across = np.array(
        [float(graph.get_node(n).attr["pos"].split(",")[0]) for n in range(len(left))]
    )
    # Children are numbered after their parents, so they have moved already.
    for node in np.flatnonzero(left >= 0)[::-1]:
        across[node] = (across[left[node]] + across[right[node]]) / 2
    across -= across.min()
    return np.asarray(across / across.max() if across.max() else across + 0.5)
