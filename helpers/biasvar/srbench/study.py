"""From runs to the study: a row per algorithm, problem and noise level. Slow, and so cached."""

import difflib
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock
import joblib
import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray
from tqdm import tqdm

from biasvar._download import cache_dir
from biasvar._paths import DATA
from biasvar.srbench import cells, protocol
from biasvar.srbench.problems import load_problems
from biasvar.srbench.runs import audit, sources
from biasvar.symbolic import Model

MIN_POINTS, MAX_POINTS = 200, 1_000_000

_COULOMB = "feynman_I_12_2"
SMALL_BUDGET = (
    "These are biasvar's own runs: the same algorithms as in SRBench, but with about a second and "
    "a few hundred rows per fit. They are a small-budget study, and not SRBench's result."
)


@dataclass(frozen=True, eq=False)
class Study:
    """The tables of one study. docs/method.md explains their columns."""

    cells: pd.DataFrame
    """A row per algorithm, problem and noise level."""
    runs: pd.DataFrame
    """Every input row, with its ``status``, and its error as printed and as used."""
    algorithms: pd.DataFrame
    """A row per algorithm: how many strings reproduce their error, and who is excluded."""
    points: int
    seed: int

    @property
    def name(self) -> str:
        """The sources, for a figure's credit."""
        return " and ".join(self.runs["source"].unique())

    @property
    def caveat(self) -> str:
        """A warning to show with small-budget runs; empty for any others."""
        return SMALL_BUDGET if self.runs["budget"].eq("small").any() else ""

    def statuses(self) -> pd.DataFrame:
        """How many rows ended with each status, and the first detail of each."""
        groups = self.runs.groupby("status")
        table = groups.agg(runs=("status", "size"), example=("detail", "first")).reset_index()
        table.loc[table["status"].isin(audit.USED), "example"] = ""
        return table.sort_values("runs", ascending=False, kind="stable", ignore_index=True)

    def unused(self) -> pd.DataFrame:
        """The rows that did not enter the study, each with its place and its reason."""
        columns = ["source", "row", *cells.CELL, "random_state", "status", "detail"]
        return self.runs.loc[~self.runs["status"].isin(audit.USED), columns]

    def choose_cell(
        self, algorithm: str = "", dataset: str = "", noise: float | None = None, prefer: str = ""
    ) -> tuple[str, str, float]:
        """A cell to show. What is not given is chosen: many models, Coulomb's law, high noise."""
        left = self.cells
        if left.empty:
            raise ValueError("the source has no usable model; `biasvar study` lists the reasons")
        for column, wanted in zip(cells.CELL, (algorithm, dataset, noise), strict=True):
            if wanted is None or wanted == "":
                continue
            name = f"{float(wanted):g}" if column == "target_noise" else str(wanted).lower()
            known = {f"{v:g}" if isinstance(v, float) else v.lower(): v for v in left[column]}
            if name not in known:
                near = difflib.get_close_matches(name, list(known), n=5, cutoff=0)
                options = ", ".join(str(known[option]) for option in near)
                raise ValueError(f"no models with {column} {wanted}; the nearest: {options}")
            left = left[left[column].eq(known[name])]
        best = max(
            left.itertuples(),
            key=lambda c: (
                c.n_models,
                c.dataset == _COULOMB,
                c.algorithm == prefer,
                c.target_noise,
            ),
        )
        return best.algorithm, best.dataset, float(best.target_noise)

    def cell_runs(self, algorithm: str, dataset: str, target_noise: float) -> pd.DataFrame:
        """The runs that one cell was computed from."""
        match = (self.runs[cells.CELL] == [algorithm, dataset, target_noise]).all(axis=1)
        runs = self.runs[match & self.runs["status"].isin(audit.USED)]
        if runs.empty:
            raise ValueError(f"no models of {algorithm} for {dataset} at noise {target_noise:g}")
        return runs

    def models(self, algorithm: str, dataset: str, target_noise: float) -> list[Model]:
        """One cell's models, with the constants that the study used."""
        runs = self.cell_runs(algorithm, dataset, target_noise)
        problem = load_problems()[dataset]
        return [audit.read_model(run, problem) for run in runs.itertuples()]

    def predictions(
        self, algorithm: str, dataset: str, target_noise: float
    ) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
        """One cell's points, its predictions (models, points) and the truth."""
        models = self.models(algorithm, dataset, target_noise)
        X, truth = cells.points(load_problems()[dataset], self.points, self.seed, protocol.STUDY)
        stack = np.array([model.predict(X) for model in models])
        shared = audit.defined(stack).all(axis=0)
        return X[shared], stack[:, shared], truth[shared]


def load_study(
    source: sources.Source = "small-budget",
    *,
    points: int = 10_000,
    seed: int = 0,
    n_jobs: int = -1,
) -> Study:
    """Audit the runs in ``source``, and decompose the error of every cell on ``points`` points.

    ``source`` is ``small-budget``, ``srbench``, a path, or a list of these.
    """
    return study_of(sources.load_runs(source), points, seed, n_jobs)


def study_of(
    runs: pd.DataFrame, points: int, seed: int, n_jobs: int = -1, exclude: bool = True
) -> Study:
    if not MIN_POINTS <= points <= MAX_POINTS:
        raise ValueError(f"points must be between {MIN_POINTS} and {MAX_POINTS:,}, not {points}")
    if seed < 0:
        raise ValueError(f"the seed must be 0 or more, not {seed}")
    audited, table = _cached(runs[runs["status"].eq("")], points, seed, n_jobs)
    runs = runs.join(audited.drop(columns=["status", "detail"]))
    runs.loc[audited.index, ["status", "detail"]] = audited[["status", "detail"]]

    algorithms = audit.judge(runs)
    reasons = algorithms[algorithms["excluded"] & exclude].set_index("algorithm")["reason"]
    out = runs["algorithm"].isin(reasons.index) & runs["status"].isin(audit.USED)
    runs.loc[out, "status"] = "excluded"
    runs.loc[out, "detail"] = runs.loc[out, "algorithm"].map(reasons).astype(str)
    table = table[~table["algorithm"].isin(reasons.index)].reset_index(drop=True)
    return Study(table, runs, algorithms, points, seed)


def _cached(runs: pd.DataFrame, points: int, seed: int, n_jobs: int) -> Any:
    key = hashlib.sha256(f"{points} {seed} {np.__version__} {scipy.__version__}".encode())
    key.update(pd.util.hash_pandas_object(runs.drop(columns=["source", "row"])).to_numpy().data)
    package = Path(__file__).parents[1]
    here = ("runs/audit", "cells", "problems", "protocol", "runs/retuning", "study")
    code = [package / "srbench" / f"{name}.py" for name in here]
    code += [*sorted(package.glob("symbolic/*.py")), package / "decomposition.py"]
    for path in (*code, DATA / "feynman.csv"):
        key.update(path.read_bytes())
    folder = cache_dir() / f"study-pandas-{pd.__version__}"
    folder.mkdir(parents=True, exist_ok=True)
    memory = joblib.Memory(folder, verbose=0)
    # Notebooks that run side by side wait for the first, in place of repeating its work.
    with filelock.FileLock(folder / f"{key.hexdigest()[:2]}.lock"):
        cached = memory.cache(_keyed, ignore=["arguments"])
        return cached(key.hexdigest(), (runs, points, seed, n_jobs))


def _keyed(key: str, arguments: tuple[Any, ...]) -> Any:
    return compute(*arguments)


def compute(
    runs: pd.DataFrame, points: int, seed: int, n_jobs: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The audit columns of each run, and the cells. A process holds one cell at a time."""
    problems = load_problems()
    # By problem first, so that neighbouring cells share their points.
    groups = runs.groupby(["dataset", "algorithm", "target_noise"])
    work = (
        joblib.delayed(cells.study_cell)(group, problems[key[0]], points, seed)
        for key, group in groups
    )
    # Starting processes takes longer than a few cells do.
    results = joblib.Parallel(n_jobs if len(runs) > 300 else 1, return_as="generator")(work)
    audited: dict[Any, dict[str, Any]] = {}
    rows = []
    for audits, row in tqdm(results, total=groups.ngroups, unit="cell", disable=None):
        audited |= audits
        rows += [row] if row else []
    frame = pd.DataFrame(list(audited.values()), index=list(audited), columns=cells.AUDIT_COLUMNS)
    numbers = dict.fromkeys(set(cells.AUDIT_COLUMNS) - {"status", "detail", "constants"}, float)
    table = pd.DataFrame(rows, columns=cells.COLUMNS).sort_values(cells.CELL, ignore_index=True)
    return frame.astype(numbers), table
