"""The notebooks import only what docs/architecture.md allows their copies."""

import ast
import re
from fnmatch import fnmatch
from importlib import import_module
from importlib.util import find_spec

import nbformat
import pytest

from biasvar._paths import NOTEBOOKS, ROOT

_, SECTION = (ROOT / "docs/architecture.md").read_text("utf-8").split("What a notebook may import")
ROWS = re.findall(r"^\| (`biasvar.*) \| (.*) \|", SECTION, re.MULTILINE)
MODULES = [module for modules, _ in ROWS for module in re.findall(r"`(.*?)`", modules)]
ALSO = {f"{row[0].strip('`')}.{n}" for row in ROWS for n in re.findall(r"`(\w+\.\w+)`", row[1])}


def is_module(name):
    parent = import_module(name.rpartition(".")[0])
    return hasattr(parent, "__path__") and find_spec(name) is not None


def is_allowed(name):
    module, _, last = name.rpartition(".")
    listed = any(fnmatch(module, one) and module.count(".") == one.count(".") for one in MODULES)
    return name in ALSO or (listed and last in vars(import_module(module)).get("__all__", ()))


def beyond_the_surface(source):
    nodes, imported, used = list(ast.walk(ast.parse(source))), {}, set()
    for node in nodes:
        if isinstance(node, ast.Import):
            used |= {f"{one.name}.*" for one in node.names if one.name.startswith("biasvar")}
        if isinstance(node, ast.ImportFrom) and node.module.startswith("biasvar"):
            imported |= {one.asname or one.name: f"{node.module}.{one.name}" for one in node.names}
    modules = {local: name for local, name in imported.items() if is_module(name)}
    used |= set(imported.values()) - set(modules.values())
    for node in nodes:
        if isinstance(node, ast.Attribute) and (module := modules.get(ast.unparse(node.value))):
            used.add(f"{module}.{node.attr}")
    return sorted(name for name in used if not is_allowed(name))


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_keeps_to_the_surface(path):
    cells = nbformat.read(path, 4).cells
    assert beyond_the_surface("\n".join(c.source for c in cells if c.cell_type == "code")) == []


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("from biasvar.srbench.runs.audit import EXACT", "srbench.runs.audit.EXACT"),
        (
            "from biasvar.srbench.questions import claims as c; c.Part",
            "srbench.questions.claims.Part",
        ),
        ("from biasvar.plots import theme; theme.INK", "plots.theme.INK"),
        ("import biasvar.trees", "trees.*"),
    ],
)
def test_a_name_beyond_it_is_found(source, name):
    assert beyond_the_surface(source) == [f"biasvar.{name}"]
