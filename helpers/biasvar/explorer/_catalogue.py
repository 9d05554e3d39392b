"""Which experiments the explorer has, and the files that hold them."""

import base64
import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import joblib
import pandas as pd

from biasvar._common.progress import progress
from biasvar.explorer._offers import KEY, keys_with_errors
from biasvar.explorer._views import views
from biasvar.srbench import Problem, Study, load_study
from biasvar.srbench.problems import by_name, load_problems
from biasvar.srbench.runs import audit, budgets, records, sources
from biasvar.srbench.stats.measures import relative_errors
from biasvar.srbench.study import SMOOTH


@dataclass(frozen=True)
class Catalogue:
    """Plain data, which survives JSON. It is published, and so holds no path."""

    name: str
    caveat: str
    keys_with_errors: list[list[str]]
    """The algorithm, problem, noise, budget and error of each experiment."""
    first: list[str]
    """The experiment to show when none is chosen."""
    budgets: list[str]
    formulas: dict[str, str]

    @property
    def cells(self) -> list[list[str]]:
        return [experiment[:4] for experiment in self.keys_with_errors]

    @property
    def levels(self) -> list[str]:
        return sorted({noise for _, _, noise, _ in self.cells}, key=float)


def write(offered: Sequence[Study], folder: Path, n_jobs: int) -> Catalogue:
    """Write ``<problem>.js`` for each problem. A shared experiment comes from the first study."""
    main = offered[0]
    alike = [one for one in offered if (one.points, one.seed) == (main.points, main.seed)]
    studies = [*alike, *_unused_budgets(alike, n_jobs)]
    experiments, runs = _combined(studies)
    included = set(experiments["dataset"])
    # Feynman's problems come first, in the order of his lectures.
    known = load_problems() | by_name((p for s in studies for p in s.problems.values()), "shown")
    problems = [problem for name, problem in known.items() if name in included]
    catalogue = Catalogue(
        name=" and ".join(runs["source"].unique()),
        caveat=records.caveat(runs[runs["status"].isin(audit.USED)]),
        keys_with_errors=keys_with_errors(experiments),
        first=_first(experiments),
        budgets=budgets.in_order(experiments["budget"]),
        formulas={problem.name: problem.formula for problem in problems},
    )

    folder.mkdir(parents=True, exist_ok=True)
    experiments_of = experiments.groupby("dataset").get_group
    runs_of = runs.groupby("dataset").get_group
    task = joblib.delayed(_write_problem)
    work = (
        task(p, experiments_of(p.name), runs_of(p.name), main.points, main.seed, folder)
        for p in problems
    )
    # For fewer models, new processes cost about as much as they save.
    written = joblib.Parallel(n_jobs if len(runs) > 20_000 else 1, return_as="generator")(work)
    for _ in progress(written, len(problems), "writing the explorer's problems"):
        pass
    return catalogue


def _unused_budgets(studies: Sequence[Study], n_jobs: int) -> list[Study]:
    """The rest of the first study's source, where no page used all its budgets."""
    main = studies[0]
    whole = tuple(sources.with_ladder(main.source))
    if any(study.whole and study.source == whole for study in studies):
        return []
    return [
        load_study(
            whole,
            points=main.points,
            seed=main.seed,
            n_jobs=n_jobs,
            equal_terms=False,
            second_sample=False,
        )
    ]


def _combined(studies: Sequence[Study]) -> tuple[pd.DataFrame, pd.DataFrame]:
    experiments = pd.concat([one.cells.assign(study=i) for i, one in enumerate(studies)])
    experiments = experiments.drop_duplicates(KEY, ignore_index=True)
    experiments = experiments.join(
        relative_errors(experiments, min_runs=1)[["share", "corrected_share"]]
    )
    runs = [studies[i].runs.merge(own[KEY]) for i, own in experiments.groupby("study")]
    return experiments, pd.concat(runs, ignore_index=True)


def _first(experiments: pd.DataFrame) -> list[str]:
    """An experiment at its highest budget. It has them all, so that each can be chosen."""
    merits = experiments.assign(
        budgets=experiments.groupby(KEY[:3])["budget"].transform("size"),
        liked=experiments["algorithm"].eq("GP-GOMEA"),
        smooth=experiments["top_point_share"] < SMOOTH,
        position=experiments["budget"].map(budgets.in_order(experiments["budget"]).index),
    )
    order = ["budgets", "position", "n_models", "liked", "target_noise", "smooth"]
    best = merits.sort_values(order, ascending=False, kind="stable").head(1)
    return keys_with_errors(best)[0][:4]


def _write_problem(
    problem: Problem,
    experiments: pd.DataFrame,
    runs: pd.DataFrame,
    points: int,
    seed: int,
    folder: Path,
) -> None:
    """As a script, because a page that was opened from a disk may not fetch a file."""
    content = json.dumps(list(views(problem, experiments, runs, points, seed)), ensure_ascii=False)
    packed = base64.b64encode(gzip.compress(content.encode(), 4, mtime=0)).decode()
    (folder / f"{problem.name}.js").write_text(f'document.currentScript.packed = "{packed}";\n')
