"""What the ``source`` parameter names, and the one way from it to a table of runs."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from biasvar._common.download import download
from biasvar._common.paths import DATA
from biasvar._common.spelling import did_you_mean
from biasvar.srbench import algorithms
from biasvar.srbench.catalogue import RealTable
from biasvar.srbench.problems import Problem, load_problems
from biasvar.srbench.runs import readers
from biasvar.srbench.runs.tidying import tidy

Source = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

PUBLISHED_URL = (
    "https://media.githubusercontent.com/media/cavalab/srbench/"
    "e5ded4715ed5721703353d3500a2fdb99004faf1/results/ground-truth_results.feather"
)
PUBLISHED_SHA256 = "ec4d843c511d957d3f97f2497045d94b71da4095da486eab4d1cfad4ef0a73ad"
PUBLISHED_ROWS = 10_000

TITLES = {
    "large-budget": "biasvar's large-budget runs",
    "small-budget": "biasvar's small-budget runs",
    "ladder": "biasvar's runs at three budgets",
    "small-searches": "biasvar's repeated small searches",
    "medium-searches": "biasvar's repeated medium searches",
    "repeated-searches": "biasvar's repeated searches on four training sets",
    "size-penalty": "biasvar's runs with and without a penalty on size",
    "harder-problems": "biasvar's runs on harder problems",
    "srbench": "SRBench's published runs",
}
"""The sources that have a name, and what a reader is told of each."""
SINGLE_BUDGET = ("small-budget", "large-budget")
"""The sources that the ladder starts and ends with."""
_CHOICES = "a source is large-budget, small-budget, ladder, srbench or a path"


def split(source: Source) -> list[str]:
    """The single sources in ``source``: a list, or text with commas between them."""
    parts = [source] if isinstance(source, str | os.PathLike) else source
    items: list[str] = []
    for part in map(str, parts):
        items += [part] if Path(part).exists() else part.split(",")
    items = [_name_or_path(item.strip()) for item in items if item.strip()]
    if not items:
        raise ValueError(f"the source is empty; {_CHOICES}")
    return items


def _name_or_path(item: str) -> str:
    # One's own folder called `ladder` comes before ours.
    if item.lower() == "ladder" and Path(item).exists():
        return f"./{item}"
    return item.lower() if item.lower() in TITLES else item


def name_of(source: str) -> str:
    """What a page calls a single source. Never a whole path, which is private to its owner."""
    return TITLES.get(source) or Path(source).expanduser().resolve().name


def with_ladder(source: Source) -> list[str]:
    """``source``, with the ladder in place of our runs at a single budget."""
    return list(
        dict.fromkeys("ladder" if item in SINGLE_BUDGET else item for item in split(source))
    )


def at_budget(source: Source, budget: str) -> list[str]:
    """``source``, with the ladder in place of our runs at a budget other than this one."""
    items = split(source)
    is_elsewhere = budget in ("small", "medium", "large") and f"{budget}-budget" not in items
    return with_ladder(items) if is_elsewhere else items


def load_runs(
    source: Source, problems: Mapping[str, Problem | RealTable] | None = None
) -> pd.DataFrame:
    """Every row of every source. ``status`` is empty for the rows that go on to the audit.

    ``problem`` is the problem that a row's ``dataset`` names. It is one of Feynman's, one that the
    runs themselves define, or one of ``problems``.
    """
    tables = [_read(item).assign(source=name_of(item)) for item in split(source)]
    if len(tables) > 1:  # or a column of whole numbers in one would become floats
        tables = [table.astype(object) for table in tables]
    return tidy(pd.concat(tables, ignore_index=True), {**load_problems(), **(problems or {})})


def _read(source: str) -> pd.DataFrame:
    if source == "large-budget":
        runs = readers.read(DATA / source)
        return runs[runs["variant"].ne(algorithms.FIRST_STAGE)]
    if source == "ladder":
        # Its folder has only the runs that the two other sources lack.
        first = readers.read(DATA / "small-budget")
        rest = pd.concat(readers.read(DATA / name) for name in ("large-budget", "ladder"))
        shared = first.merge(rest[["dataset", "target_noise", "random_state"]].drop_duplicates())
        return pd.concat([shared, rest], ignore_index=True)
    if source == "size-penalty":
        # With the runs that differ from these only in having no penalty.
        folders = (DATA / source, DATA / "ladder" / "medium" / "Operon")
        return pd.concat(map(readers.read, folders), ignore_index=True)
    if source == "srbench":
        advice = "Fetch the file yourself and pass its path: -p source ground-truth_results.feather"
        file = download(PUBLISHED_URL, PUBLISHED_SHA256, "ground-truth_results.feather", advice)
        return readers.read(file).assign(rows=PUBLISHED_ROWS)
    if source in TITLES:
        return readers.read(DATA / source)
    path = Path(source).expanduser()
    if not path.exists():
        raise ValueError(f"{path} does not exist; {_CHOICES}.{did_you_mean(path.name, TITLES)}")
    return readers.read(path)
