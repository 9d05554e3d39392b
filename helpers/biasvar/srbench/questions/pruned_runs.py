"""Each run's formula after pruning on its own training rows: stored, cached or computed.

``python -m biasvar.srbench.questions.pruned_runs`` stores those of ``SOURCES`` that are missing.
After a change to ``prune``, delete the stored file first.
"""

import hashlib
import math
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import joblib
import pandas as pd

from biasvar import symbolic
from biasvar._common.paths import DATA
from biasvar._common.progress import progress
from biasvar.srbench import algorithms, protocol
from biasvar.srbench.cache import cached
from biasvar.srbench.loading import load_study, study_of
from biasvar.srbench.measuring import AUDIT_COLUMNS, EXPERIMENT
from biasvar.srbench.problems import Problem
from biasvar.srbench.runs import audit
from biasvar.srbench.study import Study

STORED = DATA / "pruned.parquet"
SOURCES = ("large-budget", "medium-searches", "repeated-searches", "size-penalty")
"""The sources whose pruned formulas are stored."""
LARGEST = 200
"""An algorithm whose median formula has more nodes takes seconds per run to prune."""
_SLOW_RUNS_STORED = "budget == 'large' and target_noise == 0.1 and seed < 2"

_RESULT = ["pruned_model", "pruning_seconds"]
_METHOD = (
    Path(__file__),
    Path(protocol.__file__),
    *sorted(Path(symbolic.__file__).parent.glob("_*.py")),
)


class Task(NamedTuple):
    """All that a pruned formula depends on."""

    problem: Problem
    target_noise: float
    seed: int
    rows: int
    symbolic_model: str
    dialect: str
    by_position: bool

    @property
    def key(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:16]

    def data(self) -> protocol.RunData:
        return protocol.draw(self.problem, self.target_noise, self.seed, self.rows)

    def read(self, formula: str) -> symbolic.Model:
        """A formula in this run's notation."""
        return audit.read_model(self._replace(symbolic_model=formula), self.problem)


def with_tasks(study: Study) -> pd.DataFrame:
    """The runs whose training rows can be drawn again, each with its ``task``."""
    runs = algorithms.whole_only(study.used)
    runs = runs[runs["own_test_rows"] & runs["training_rows"].notna()]
    runs = runs.assign(
        problem=[study.problems[name] for name in runs["dataset"]],
        seed=runs["random_state"].astype(int),
        rows=runs["training_rows"].astype(int),
    )
    tasks = map(Task._make, zip(*(runs[name].tolist() for name in Task._fields), strict=True))
    return runs.assign(task=pd.Series(list(tasks), runs.index, object)).drop(columns="problem")


def pruned(runs: pd.DataFrame, largest: float = LARGEST) -> pd.DataFrame:
    """Some rows of ``with_tasks``, with each one's ``pruned_model`` and ``pruning_seconds``.

    If an algorithm's median formula has over ``largest`` nodes, only its stored runs are kept.
    """
    results = stored().reindex([task.key for task in runs["task"]])[_RESULT].set_axis(runs.index)
    missing = results["pruned_model"].isna()
    wanted = missing & ~_slow(runs, largest)
    new = cached(runs.loc[wanted, "task"].tolist(), _prune_all, "pruning", _METHOD)
    computed = pd.DataFrame(new, runs.index[wanted], _RESULT).astype(results.dtypes)
    return runs.join(pd.concat([results[~missing], computed]), how="inner")


def pruned_study(study: Study) -> Study:
    """The study of the pruned formulas, in the experiments whose runs can all be pruned."""
    runs = pruned(with_tasks(study))
    expected = study.used.groupby(EXPERIMENT)["status"].transform("size")
    runs = runs[runs.groupby(EXPERIMENT)["status"].transform("size").eq(expected[runs.index])]
    # What a run recorded is true only of the formula that its search returned.
    table = runs.drop(columns=[*AUDIT_COLUMNS, "task", *_RESULT]).assign(
        symbolic_model=runs["pruned_model"],
        problem=[task.problem for task in runs["task"]],
        source=runs["source"] + ", pruned",
        status="",
        detail="",
        **dict.fromkeys(["mse_train", "mse_test", "model_size"], math.nan),
    )
    return study_of(table, study.points, study.seed, exclude=False)


def _slow(runs: pd.DataFrame, largest: float) -> "pd.Series[bool]":
    return runs.groupby("algorithm")["node_count"].transform("median").gt(largest)


@cache
def stored() -> pd.DataFrame:
    """The stored formulas, by the ``key`` of their task."""
    if not STORED.exists():
        return pd.DataFrame(columns=_RESULT).astype({"pruning_seconds": float})
    return pd.read_parquet(STORED).set_index("key")


def prune_run(task: Task) -> tuple[str, float]:
    """The pruned formula, and the CPU seconds that pruning took.

    It starts from the printed constants, because the audit's re-tuned ones have seen test rows.
    A formula that cannot be pruned, such as one that is undefined on a training row, stays.
    """
    data, model = task.data(), task.read(task.symbolic_model)
    start = time.process_time()
    try:
        formula = symbolic.prune(model, data.X_train, data.y_train).text
    except ValueError:
        formula = task.symbolic_model
    return formula, round(time.process_time() - start, 3)


def _prune_all(tasks: Sequence[Task]) -> Iterator[tuple[str, float]]:
    # Starting processes takes longer than a few formulas do.
    parallel = joblib.Parallel(-1 if len(tasks) > 200 else 1, return_as="generator")
    return progress(parallel(map(joblib.delayed(prune_run), tasks)), len(tasks), "pruning")


def runs_to_store() -> pd.DataFrame:
    """The runs of ``SOURCES`` that the stored file covers. Runs with one task share a row."""
    studies = (load_study(one, equal_terms=False, second_sample=False) for one in SOURCES)
    runs = pd.concat(map(with_tasks, studies), ignore_index=True)
    runs = runs[~_slow(runs, LARGEST) | runs.eval(_SLOW_RUNS_STORED)]
    return runs.assign(key=[task.key for task in runs["task"]]).drop_duplicates("key")


def store(runs: pd.DataFrame) -> None:
    """Make the stored file hold these rows of ``runs_to_store``, and prune those that it lacks."""
    columns = [*EXPERIMENT, "budget", "random_state", "search_seed", "key", *_RESULT]
    table = pruned(runs, largest=math.inf).sort_index()[columns]
    table.to_parquet(STORED, index=False, compression="zstd", compression_level=19)
    stored.cache_clear()


if __name__ == "__main__":
    store(runs_to_store())
