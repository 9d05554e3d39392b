"""Which cells the explorer has, and the files that hold them."""

import base64
import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import joblib
import pandas as pd

from biasvar._paths import DATA
from biasvar.explorer._views import KEY, views
from biasvar.srbench import Problem, load_problems, load_study, stats
from biasvar.srbench.runs import budgets, sources


@dataclass(frozen=True)
class Catalogue:
    """Plain data, which survives JSON."""

    source: list[str]
    points: int
    seed: int
    name: str
    caveat: str
    cells: list[list[str]]
    """The algorithm, problem, noise and budget of each, as an address spells them."""
    first: list[str]
    """The cell to show when none is chosen."""
    budgets: list[str]
    top: dict[str, str]
    """Each algorithm's highest budget in the source that was asked for."""
    formulas: dict[str, str]

    @property
    def levels(self) -> list[str]:
        return sorted({noise for _, _, noise, _ in self.cells}, key=float)

    def covers(self, source: Sequence[str], points: int, seed: int) -> bool:
        same = (points, seed) == (self.points, self.seed)
        return same and set(sources.split(source)) <= set(self.source)


def write(source: Sequence[str], points: int, seed: int, folder: Path, n_jobs: int) -> Catalogue:
    """Write ``<problem>.js`` for each problem. Our own runs bring the ladder with them."""
    items = sources.split(source)
    studies = [asked := load_study(items, points=points, seed=seed, n_jobs=n_jobs)]
    if "small-budget" in items and "ladder" not in items and (DATA / "ladder").is_dir():
        # As a study of its own, which is how the notebooks have cached it.
        studies.append(load_study("ladder", points=points, seed=seed, n_jobs=n_jobs))
        items.append("ladder")
    first = asked.choose_cell(prefer="GP-GOMEA")
    cells = pd.concat([one.cells.assign(study=i) for i, one in enumerate(studies)])
    cells = cells.drop_duplicates(KEY, ignore_index=True)
    cells = cells.join(stats.relative_errors(cells, min_runs=1)[["share", "corrected_share"]])
    runs = pd.concat([one.runs.assign(study=i) for i, one in enumerate(studies)])
    runs = runs.merge(cells[[*KEY, "study"]])
    shown = set(cells["dataset"])
    problems = [problem for name, problem in load_problems().items() if name in shown]

    folder.mkdir(parents=True, exist_ok=True)
    by_problem = [table.groupby("dataset").get_group for table in (cells, runs)]
    # Starting processes takes longer than a few thousand models do.
    joblib.Parallel(n_jobs if len(runs) > 5000 else 1)(
        joblib.delayed(_write_problem)(
            problem, *(rows(problem.name) for rows in by_problem), points, seed, folder
        )
        for problem in problems
    )
    keys = [[a, p, f"{noise:g}", b] for a, p, noise, b in cells[KEY].itertuples(index=False)]
    return Catalogue(
        items,
        points,
        seed,
        name=" and ".join(runs["source"].unique()),
        caveat=studies[-1].caveat,
        cells=keys,
        first=next(key for key in keys if key[:3] == [*first[:2], f"{first[2]:g}"]),
        budgets=budgets.in_order(cells["budget"]),
        top={a: budgets.in_order(own)[-1] for a, own in asked.cells.groupby("algorithm")["budget"]},
        formulas={problem.name: problem.formula for problem in problems},
    )


def _write_problem(
    problem: Problem, cells: pd.DataFrame, runs: pd.DataFrame, points: int, seed: int, folder: Path
) -> None:
    """As a script, because a page that was opened from a disk may not fetch a file."""
    content = json.dumps(list(views(problem, cells, runs, points, seed)), ensure_ascii=False)
    packed = base64.b64encode(gzip.compress(content.encode(), 6, mtime=0)).decode()
    (folder / f"{problem.name}.js").write_text(f'document.currentScript.packed = "{packed}";\n')
