"""From runs to the study: a row per algorithm, problem, noise level and budget."""

import difflib
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from biasvar.srbench import cache, cells, protocol
from biasvar.srbench.problems import load_problems
from biasvar.srbench.runs import audit, budgets, sources
from biasvar.symbolic import DIALECTS, Model

MIN_POINTS, MAX_POINTS = 200, 1_000_000

_COULOMB = "feynman_I_12_2"
SMALL_BUDGET = (
    "These are biasvar's own runs: the same algorithms as in SRBench, but with about a second and "
    "a few hundred rows per fit. They are a small-budget study, and not SRBench's result."
)
LONGER_BUDGET = (
    "These are biasvar's own runs: the same algorithms as in SRBench, but with up to about "
    "{} and a few hundred rows per fit. They are not SRBench's result."
)


@dataclass(frozen=True, eq=False)
class Study:
    """The tables of one study. docs/method.md explains their columns."""

    cells: pd.DataFrame
    """A row per algorithm, problem, noise level and budget."""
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
        """A warning to show with built-in algorithms at their named budgets; else empty."""
        # A method file calls its own settings `small` too, however long they take.
        built_in = self.runs["algorithm"].str.replace(r" \(.*", "", regex=True).isin(list(DIALECTS))
        named = set(self.runs.loc[built_in, "budget"])
        for budget, time in {"large": "a minute", "medium": "eight seconds"}.items():
            if budget in named:
                return LONGER_BUDGET.format(time)
        return SMALL_BUDGET if "small" in named else ""

    @property
    def budgets(self) -> list[str]:
        """From the least to the most. Runs that name none have the budget ``""``."""
        return budgets.in_order(self.runs["budget"])

    def at(self, budget: str) -> "Study":
        """The runs and cells of one budget."""
        if budget not in self.budgets:
            raise ValueError(f"no runs have the budget {budget!r}; there are {self.budgets}")
        runs, cells = (table[table["budget"].eq(budget)] for table in (self.runs, self.cells))
        return replace(self, runs=runs, cells=cells.reset_index(drop=True))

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
        if runs["budget"].nunique() > 1:
            raise ValueError(f"{algorithm} has several budgets: choose one with `study.at(budget)`")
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
        shared, stack = audit.where_all_defined(np.array([model.predict(X) for model in models]))
        return X[shared], stack, truth[shared]


def load_study(
    source: sources.Source = "small-budget",
    *,
    points: int = 10_000,
    seed: int = 0,
    n_jobs: int = -1,
    budget: str = "",
) -> Study:
    """Audit the runs in ``source``, and decompose the error of every cell on ``points`` points.

    ``source`` is ``small-budget``, ``ladder``, ``srbench``, a path, or a list of these.
    ``budget`` keeps one of its budgets; ``top`` is the highest of each algorithm.
    """
    budget, items = str(budget).strip().lower(), sources.split(source)
    if budget in ("medium", "large"):  # our own runs at these are the ladder's
        items = ["ladder" if item == "small-budget" else item for item in items]
    runs = sources.load_runs(items)
    return study_of(budgets.choose(runs, budget) if budget else runs, points, seed, n_jobs)


def study_of(
    runs: pd.DataFrame, points: int, seed: int, n_jobs: int = -1, exclude: bool = True
) -> Study:
    if not MIN_POINTS <= points <= MAX_POINTS:
        raise ValueError(f"points must be between {MIN_POINTS} and {MAX_POINTS:,}, not {points}")
    if seed < 0:
        raise ValueError(f"the seed must be 0 or more, not {seed}")
    audited, table = cache.audit_and_cells(runs[runs["status"].eq("")], points, seed, n_jobs)
    runs = runs.join(audited.drop(columns=["status", "detail"]))
    runs.loc[audited.index, ["status", "detail"]] = audited[["status", "detail"]]

    algorithms = audit.judge(runs)
    reasons = algorithms[algorithms["excluded"] & exclude].set_index("algorithm")["reason"]
    out = runs["algorithm"].isin(reasons.index) & runs["status"].isin(audit.USED)
    runs.loc[out, "status"] = "excluded"
    runs.loc[out, "detail"] = runs.loc[out, "algorithm"].map(reasons).astype(str)
    table = table[~table["algorithm"].isin(reasons.index)]
    table = table.sort_values("budget", key=lambda b: b.map(budgets.in_order(b).index))
    table = table.sort_values(cells.CELL, kind="stable", ignore_index=True)
    return Study(table, runs, algorithms, points, seed)
