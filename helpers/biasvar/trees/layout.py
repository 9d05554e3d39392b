"""Where each node of a tree goes on the page, by ``export_graphviz`` and Graphviz's ``dot``."""

from typing import Any

import pandas as pd
import pygraphviz
from sklearn.tree import export_graphviz

MAX_LEAVES = 3000
"""Past this, ``dot`` takes minutes and the page is solid ink."""


def lay_out(tree: Any) -> pd.Series:
    """Each node's place across its level, from 0 to 1, with every "yes" child before its sibling."""
    if tree.get_n_leaves() > MAX_LEAVES:
        raise ValueError(
            f"the tree has {tree.get_n_leaves():,} leaves, and at most {MAX_LEAVES:,} can be "
            "drawn; cut it back first"
        )
    # Graphviz gets no names and sets no text: it ships without fonts, and reads marks in a label.
    graph = pygraphviz.AGraph(string=export_graphviz(tree, label="none", impurity=False))
    for node in graph.nodes():
        node.attr.update(label="", shape="point")
    for edge in graph.out_edges("0"):
        edge.attr["headlabel"] = ""
    # nslimit caps the search for the shortest edges, which in a large tree is nearly all the work.
    effort = {"nslimit": 0.5} if tree.get_n_leaves() > 200 else {}
    graph.graph_attr.update(ordering="out", splines="none", **effort)
    graph.layout("dot")
    across = pd.Series({int(n): float(n.attr["pos"].split(",")[0]) for n in graph.nodes()})
    across = across.sort_index() - across.min()
    return across / across.max() if across.max() else across + 0.5
