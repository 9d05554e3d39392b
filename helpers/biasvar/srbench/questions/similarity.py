"""Pairs of models from one experiment: do those that behave alike also look alike?"""

import itertools
import zlib

import joblib
import numpy as np
import pandas as pd

from biasvar._common.progress import progress
from biasvar.srbench import protocol
from biasvar.srbench.measuring import EXPERIMENT, points
from biasvar.srbench.runs import audit
from biasvar.srbench.stats import intervals
from biasvar.srbench.stats.intervals import without_round_off
from biasvar.srbench.study import Study
from biasvar.symbolic import shapes

FEWEST_PAIRS = 4
_PAIR = ["first", "second", "longest", "smallest", "same_shape", "behaviour"]


def pair_distances(
    study: Study, experiments: pd.DataFrame, per_experiment: int, largest: int, seed: int
) -> pd.DataFrame:
    """Random pairs of models from different training sets, in each of ``experiments``.

    ``behaviour`` is the RMS distance of their predictions, in standard deviations of the truth.
    ``look`` is the edit distance of their shapes over the nodes of both: 0 for one shape, and
    below 1. It is missing if a shape has over ``largest`` nodes. ``longest`` counts the nodes of
    the longer formula as printed, and ``smallest`` those of the smaller shape.
    """
    rows, trees = [], []
    for experiment in experiments[EXPERIMENT].to_numpy():
        runs, problem = study.experiment_runs(*experiment), study.problems[experiment[1]]
        rng = np.random.default_rng([seed, zlib.crc32(f"{experiment[0]} {experiment[1]}".encode())])
        pairs = rng.permutation(_from_two_sets(runs["random_state"].tolist()))[:per_experiment]
        X, truth = points(problem, study.points, study.seed, protocol.STUDY)
        models = {i: audit.read_model(runs.iloc[i], problem) for i in np.unique(pairs)}
        forms = {i: shapes.shape(model) for i, model in models.items()}
        values = {i: model.predict(X) for i, model in models.items()}
        for a, b in pairs:
            _, (first, second) = audit.where_all_defined(np.array([values[a], values[b]]))
            distance = np.sqrt(np.mean((first - second) ** 2)) / truth.std()
            longest = max(models[a].size, models[b].size)
            smallest = min(shapes.nodes(forms[a]), shapes.nodes(forms[b]))
            same = forms[a] == forms[b]
            rows.append((*experiment, a, b, longest, smallest, same, max(distance, audit.EXACT)))
            trees.append((forms[a], forms[b]))
    work = (joblib.delayed(_look)(first, second, largest) for first, second in trees)
    results = joblib.Parallel(-1 if len(trees) > 300 else 1, return_as="generator")(work)
    looks = list(progress(results, len(trees), "comparing shapes"))
    table = pd.DataFrame(rows, columns=[*EXPERIMENT, *_PAIR])
    return table.assign(
        behaviour=without_round_off(table["behaviour"]), look=np.array(looks, float)
    )


def _from_two_sets(sets: list[str]) -> list[tuple[int, int]]:
    return [(a, b) for a, b in itertools.combinations(range(len(sets)), 2) if sets[a] != sets[b]]


def _look(first: str, second: str, largest: int) -> float:
    sizes = shapes.nodes(first), shapes.nodes(second)
    return shapes.distance(first, second) / sum(sizes) if max(sizes) <= largest else np.nan


def experiment_correlations(table: pd.DataFrame) -> pd.DataFrame:
    """A row per experiment of ``pair_distances``: their rank correlation, where it exists."""
    rows = [
        (*experiment, own["look"].corr(own["behaviour"], "spearman"))
        for experiment, own in table.dropna(subset="look").groupby(EXPERIMENT)
        if len(own) >= FEWEST_PAIRS and own[["look", "behaviour"]].nunique().min() > 1
    ]
    return pd.DataFrame(rows, columns=[*EXPERIMENT, "link"])


def mean_correlations(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A row per algorithm: its pairs, and the mean of its ``experiment_correlations``."""
    found = experiment_correlations(table)
    rows: list[tuple[object, ...]] = []
    for algorithm, own in table.groupby("algorithm"):
        experiments, known = found[found["algorithm"].eq(algorithm)], own["look"].dropna()
        link, problems = intervals.UNKNOWN, experiments["dataset"].nunique()
        if len(experiments):
            draws = intervals.mean_draws(experiments, experiments["link"], seed)[algorithm]
            link = intervals.from_draws(draws, problems)
        rows.append((algorithm, len(own), len(known), own["same_shape"].mean(), link, problems))
    return intervals.table(rows, "algorithm", "pairs", "compared", "same_shape")


def contrary_pairs(table: pd.DataFrame, longest: int) -> dict[str, "pd.Series[float]"]:
    """Among the pairs short enough to print, the two whose distances disagree most in rank."""
    # Any two constants look alike, and show nothing.
    short = table[(table["longest"] <= longest) & (table["smallest"] >= 5)].dropna(subset="look")
    distance = short["look"].rank() - short["behaviour"].rank()
    if short.empty or distance.max() <= 0:
        return {}
    return {
        "predicts alike": short.loc[distance.idxmax()],
        "looks alike": short.loc[distance.idxmin()],
    }
