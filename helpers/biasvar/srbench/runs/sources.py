"""From the ``source`` parameter to one table of runs, in which every row has a status."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from biasvar._download import download
from biasvar._paths import DATA
from biasvar.srbench.problems import load_problems
from biasvar.srbench.runs import readers
from biasvar.symbolic import DIALECTS

Source = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

PUBLISHED_URL = (
    "https://media.githubusercontent.com/media/cavalab/srbench/"
    "e5ded4715ed5721703353d3500a2fdb99004faf1/results/ground-truth_results.feather"
)
PUBLISHED_SHA256 = "ec4d843c511d957d3f97f2497045d94b71da4095da486eab4d1cfad4ef0a73ad"

DROPPED_BY_THE_PAPER = ("BSR", "FEAT", "MRGP", "SBP-GP")
_NAMED = {
    "small-budget": "biasvar's small-budget runs",
    "ladder": "biasvar's ladder of budgets",
    "srbench": "SRBench's published runs",
}
_MEASURED = ("mse_train", "mse_test", "process_time")
_NUMBERS = ("target_noise", "feature_noise", "model_size", *_MEASURED)
_NOTHING = ("", "n/a", "#n/a", "na", "nan", "none", "null", "not implemented")


def _bare(name: str) -> str:
    return re.sub(r"^tuned\.|regressor$|[-_ ]", "", name.lower())


_ALGORITHMS = {_bare(name): name for name in (*DIALECTS, *DROPPED_BY_THE_PAPER) if name != "plain"}
_ALGORITHMS |= {"feafp": "AFP_FE", "sembackpropgp": "SBP-GP"}


def split(source: Source) -> list[str]:
    """The single sources in ``source``: a list, or text with commas between them."""
    parts = [source] if isinstance(source, str | os.PathLike) else source
    items = [
        item.strip()
        for part in map(str, parts)
        for item in ([part] if Path(part).exists() else part.split(","))
    ]
    if not any(items):
        raise ValueError("the source is empty; give small-budget, ladder, srbench or a path")
    # One's own folder called `ladder` comes before ours.
    items = [
        f"./{item}" if item.lower() == "ladder" and Path(item).exists() else item for item in items
    ]
    return [item.lower() if item.lower() in _NAMED else item for item in items if item]


def name_of(source: str) -> str:
    """What a figure calls the source. Never a whole path, which means nothing to a reader."""
    return _NAMED.get(source) or Path(source).expanduser().resolve().name


def name_of_all(source: Source) -> str:
    return " and ".join(map(name_of, split(source)))


def load_runs(source: Source) -> pd.DataFrame:
    """Every row of every source. ``status`` is empty for the rows that go on to the audit."""
    tables = [_read(item).assign(source=name_of(item)) for item in split(source)]
    return tidy(pd.concat([table.astype(object) for table in tables], ignore_index=True))


def _read(source: str) -> pd.DataFrame:
    if source != "ladder":
        return readers.read(_path(source))
    # The first rung is the small-budget study, on the ladder's problems and noise level.
    first, rest = readers.read(DATA / "runs"), readers.read(DATA / "ladder")
    shared = first.merge(rest[["dataset", "target_noise"]].drop_duplicates())
    return pd.concat([shared, rest], ignore_index=True)


def _path(source: str) -> Path:
    if source == "small-budget":
        return DATA / "runs"
    if source == "srbench":
        advice = "Fetch the file yourself and pass its path: -p source ground-truth_results.feather"
        return download(PUBLISHED_URL, PUBLISHED_SHA256, "ground-truth_results.feather", advice)
    return Path(source).expanduser()


def tidy(raw: pd.DataFrame) -> pd.DataFrame:
    """Give the columns of ``readers.read`` their types and usual spellings, and mark bad rows."""
    text = raw.astype(object).where(raw.notna(), "").map(lambda cell: str(cell).strip())
    numbers = text[list(_NUMBERS)].apply(pd.to_numeric, errors="coerce").astype(float)
    problems = {name.lower(): name for name in load_problems()}
    runs = text[["source", "row"]].assign(
        algorithm=_algorithms(text["algorithm"]),
        dataset=text["dataset"].map(lambda name: problems.get(name.lower(), name)),
        # Six digits, so that a level stored as float32 is the same level.
        target_noise=numbers["target_noise"].map(lambda level: float(f"{level:.6g}") + 0.0),
        random_state=text["random_state"].str.replace(r"\.0+$", "", regex=True),
        search_seed=text["search_seed"].str.replace(r"\.0+$", "", regex=True).replace("", "0"),
        symbolic_model=text["symbolic_model"],
        **{column: numbers[column].where(numbers[column] >= 0) for column in _MEASURED},
        model_size=numbers["model_size"].where(numbers["model_size"].between(0, 1e12)),
        own_test_rows=text["format_version"].ne("") & text["random_state"].str.match(r"\d{1,9}\b"),
        budget=text["budget"].str.lower().str.replace(r"^(\d+)\.0$", r"\1", regex=True),
        status="",
        detail="",
    )
    usual = runs["algorithm"].where(runs["algorithm"].isin(list(DIALECTS)), "plain")
    runs["dialect"] = text["dialect"].where(text["dialect"].ne(""), usual)
    for column in ("mse_test", "model_size"):
        ignored = runs[column].isna() & ~text[column].str.lower().isin(_NOTHING)
        runs.loc[ignored, "detail"] = f"ignored {column} " + text[column][ignored].map(repr)
    dropped = runs["algorithm"].isin(DROPPED_BY_THE_PAPER) & text["dialect"].eq("")
    _keep_settings_apart(runs, text["version"] + text["params"] + text["rows"])

    def mark(rows: "pd.Series[bool]", status: str, detail: "str | pd.Series[str]") -> None:
        rows = rows & runs["status"].eq("")
        runs.loc[rows, "status"] = status
        runs.loc[rows, "detail"] = detail if isinstance(detail, str) else detail[rows]

    level = runs["target_noise"]
    mark(text["damage"].ne(""), "bad row", text["damage"])
    mark(runs["algorithm"].eq(""), "bad row", "no algorithm")
    mark(~level.between(0, 1e6), "bad row", "noise level " + text["target_noise"].map(repr))
    strogatz = runs["dataset"].str.lower().str.startswith("strogatz")
    mark(strogatz, "unknown problem", "the Strogatz problems have no input ranges to sample")
    unknown = ~runs["dataset"].isin(list(problems.values()))
    mark(unknown, "unknown problem", "no Feynman problem is called " + runs["dataset"].map(repr))
    mark(dropped, "excluded", "the paper could not reproduce this algorithm's scores")
    mark(numbers["feature_noise"] > 0, "excluded", "trained with noise on the inputs")
    mark(text["failure"].ne(""), "failed", text["failure"])
    mark(runs["symbolic_model"].str.lower().isin(_NOTHING), "blank", "no model string")
    # Without seeds, equal rows can be different runs that found the same formula.
    seeded = runs[runs["status"].eq("") & runs["random_state"].ne("")]
    repeated = seeded.duplicated(list(_KEY)).reindex(runs.index, fill_value=False)
    mark(repeated, "duplicate", "an earlier row has the same cell and seed")
    runs["by_position"] = _by_position(runs)
    return runs


_KEY = ("algorithm", "dataset", "target_noise", "budget", "random_state", "search_seed")


def _algorithms(names: "pd.Series[str]") -> "pd.Series[str]":
    """SRBench's names for its algorithms, and the first spelling of any other."""
    spelling: dict[str, str] = {}
    for name in names.unique():
        spelling.setdefault(name.lower(), _ALGORITHMS.get(_bare(name), name))
    return names.str.lower().map(spelling)


def _keep_settings_apart(runs: pd.DataFrame, settings: "pd.Series[str]") -> None:
    """An algorithm that a later source ran with other settings is another algorithm."""
    later = runs["source"].ne(runs.groupby("algorithm")["source"].transform("first"))
    first = settings.mask(later).groupby([runs["algorithm"], runs["budget"]]).transform("first")
    other = settings.ne(first) & (later | runs["own_test_rows"])
    runs.loc[other, "algorithm"] += " (" + runs.loc[other, "source"] + ")"


def _by_position(runs: pd.DataFrame) -> "pd.Series[bool]":
    """Whether ``x1`` is a column number, in the plain strings where it could also be a name.

    The algorithm's other strings decide. The rows that this affects say so in ``detail``.
    """
    variables = {name: set(problem.variables) for name, problem in load_problems().items()}
    numbered = DIALECTS["plain"].is_variable.fullmatch
    plain = runs[runs["dialect"].eq("plain") & runs["status"].eq("")]
    votes = pd.Series(np.nan, plain.index)
    for index, dataset, model in zip(
        plain.index, plain["dataset"], plain["symbolic_model"], strict=True
    ):
        words, names = set(re.findall(r"[^\W\d]\w*", model)), variables[dataset]
        if any(map(numbered, words - names)):
            votes[index] = 1
        elif not all(map(numbered, words & names)):
            votes[index] = -1
        elif not words & names:
            votes[index] = 0
    positional = votes.groupby(plain["algorithm"]).transform("sum") > 0
    unclear = votes.index[votes.isna()]
    reading = positional[unclear].map({True: "a column number", False: "the problem's variable"})
    runs.loc[unclear, "detail"] = "x1, x2… read as " + reading.astype(str)
    return (positional & votes.isna()).reindex(runs.index, fill_value=False)
