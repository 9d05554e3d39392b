"""The notebooks that `biasvar init` once gave out still run. One of them: `-k 06`."""

import ast
from pathlib import Path
from types import ModuleType

import nbformat
import pandas as pd
import pyarrow.parquet as pq
import pytest
from matplotlib.figure import Figure

from biasvar._paths import DATA, NOTEBOOKS

ALGORITHMS = ("AFP", "GP-GOMEA", "ITEA")


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def code(path):
    return "\n".join(cell.source for cell in code_cells(path))


# A copy whose code is still today's is run by nbval.
TODAY = set(map(code, NOTEBOOKS.glob("*.ipynb")))
RELEASED = [p for p in sorted(Path(__file__).parent.glob("*/*.ipynb")) if code(p) not in TODAY]


def thin_out(name, folder, problems, seeds):
    """Copy a corner of the shipped runs."""
    for algorithm in ALGORITHMS:
        (folder / name / algorithm).mkdir(parents=True)
        for seed in range(seeds):
            shard = Path(name, algorithm, f"seed-{seed}.parquet")
            rows = pq.read_table(DATA / shard, filters=[("dataset", "in", problems)])
            pq.write_table(rows, folder / shard)
    return [str(folder / name)]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    problems = sorted(set(pd.read_parquet(DATA / "searches/AFP/seed-0.parquet")["dataset"]))[:10]
    study = {"source": thin_out("runs", folder, problems, 5), "points": 200}
    searches = thin_out("searches", folder, problems[:3], 3)
    harder = thin_out("harder", folder, ["friedman_1", "diabetes"], 3)
    harder += thin_out("runs", folder / "few", problems[:3], 3)
    for rung in ("runs", "ladder/medium"):
        thin_out(rung, folder / "rungs", problems, 5)
    (folder / "rungs/ladder/medium").rename(folder / "rungs/medium")
    return {
        "00": study,
        "01": {"n_sets": 20},
        "02": {"depths": [1, 4], "n_samples": 30},
        "03": {"max_rows": 300, "n_splits": 2},
        "04": {"max_rows": 300, "n_repeats": 2, "n_sets": 2, "bag_size": 2},
        "05": study | {"n_problems": 2},
        "06": study,
        "07": study,
        "08": study | {"searches": searches, "n_pairs": 4, "largest": 20},
        "09": {"runs": harder, "n_problems": 3, "points": 200},
        "10": {"max_rows": 150, "rounds": 5},
        "11": {"source": [str(folder / "rungs")], "searches": searches, "points": 200},
    }


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_it_runs(path, small, tmp_path, monkeypatch):
    monkeypatch.setenv("BIASVAR_OUT", str(tmp_path))
    # Figures are built but not painted, which is most of their cost.
    monkeypatch.setattr(Figure, "savefig", lambda *args, **options: None)
    namespace, cells = {}, code_cells(path)
    for cell in cells:
        exec(cell.source, namespace)  # noqa: S102
        if "parameters" in cell.metadata.get("tags", []):
            assert small[path.name[:2]].keys() <= namespace.keys()
            namespace |= small[path.name[:2]]
    assert list(tmp_path.glob(f"figures/{path.name[:2]}_*.png"))

    # Other parameters take other branches, so every name that is read from a module must exist.
    missing = {
        ast.unparse(node)
        for node in ast.walk(ast.parse(code(path)))
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
        if isinstance(module := namespace.get(node.value.id), ModuleType)
        if module.__name__.startswith("biasvar") and not hasattr(module, node.attr)
    }
    assert not missing
