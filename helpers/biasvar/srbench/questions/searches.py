"""Several searches on each of several training sets: whose variance is it, and can it be cut?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from biasvar._common.types import Floats
from biasvar.srbench.measuring import CLIP, EXPERIMENT
from biasvar.srbench.questions.slices import along_one_variable
from biasvar.srbench.runs import budgets, sources
from biasvar.srbench.runs.audit import EXACT
from biasvar.srbench.runs.equal_terms import on_equal_terms
from biasvar.srbench.stats import intervals
from biasvar.srbench.stats.intervals import without_round_off
from biasvar.srbench.stats.measures import best_covered_noise
from biasvar.srbench.study import Study

_MEASURES = ["search", "data", "share", "clipped_share", "over_searches", "over_sets"]


class VarianceParts(NamedTuple):
    """The two causes of variance. ``data`` is a difference of estimates, and can be negative."""

    search: float
    data: float


def split_variance(predictions: Floats, training_set: ArrayLike) -> VarianceParts:
    """Unbiased estimates for ``predictions`` (models, points), given each model's training set.

    This is the one-way analysis of variance with random effects, averaged over the points. Sets
    may have different numbers of searches.
    """
    _, first, group, sizes = np.unique(
        training_set, return_index=True, return_inverse=True, return_counts=True
    )
    models, sets = len(predictions), len(sizes)
    if sets < 2 or models == sets:
        raise ValueError("the split needs two training sets, and two searches on one of them")
    # Measured from each set's first model, identical searches differ by exactly zero.
    offsets = predictions - predictions[first][group]
    mean_offsets = np.array([offsets[group == g].mean(axis=0) for g in range(sets)])
    within = np.mean((offsets - mean_offsets[group]) ** 2, axis=1).sum() / (models - sets)
    means = predictions[first] + mean_offsets
    between = sizes @ np.mean((means - predictions.mean(axis=0)) ** 2, axis=1) / (sets - 1)
    per_set = (models - np.sum(sizes**2) / models) / (sets - 1)
    return VarianceParts(float(within), float((between - within) / per_set))


def runs_to_split(searches: sources.Source, source: sources.Source) -> pd.DataFrame:
    """The runs of ``searches`` at each algorithm's highest budget, on equal terms.

    Searches on a single training set say nothing of the data. They are joined by the runs that
    ``source`` has of the same experiments, on other training sets.
    """
    keys = [*EXPERIMENT, "budget"]
    runs = budgets.choose(sources.load_runs(searches), budgets.TOP)
    if runs.groupby(keys)["random_state"].nunique().max() == 1:
        both = sources.load_runs([*sources.split(searches), *sources.split(source)])
        runs = both.merge(runs[keys].drop_duplicates())
    return on_equal_terms(runs)


def variance_parts(study: Study) -> pd.DataFrame:
    """A row per experiment that can be split, at the noise level with the most experiments.

    ``search`` and ``data`` are roots, relative to the truth's standard deviation, and ``data``
    keeps its sign. ``over_searches`` and ``over_sets`` are the RMSE of an average of equally many
    models, relative to that of the experiment's median model.
    """
    rows = []
    level = best_covered_noise(study.cells) if len(study.cells) else None
    for experiment in study.cells.loc[study.cells["target_noise"].eq(level), EXPERIMENT].to_numpy():
        runs = study.experiment_runs(*experiment)
        sets = runs["random_state"].to_numpy(str)
        if not 2 <= len(set(sets)) < len(sets):
            continue
        _, predictions, truth = study.predictions(*experiment)
        errors = (predictions - truth) / truth.std()
        parts = split_variance(errors, sets)
        clipped = split_variance(np.clip(errors, -CLIP, CLIP), sets)
        roots = (np.sign(part) * abs(part) ** 0.5 for part in parts)
        values = without_round_off(
            [*roots, _share(parts), _share(clipped), *_averages(errors, sets)]
        )
        rows.append(
            (*experiment, runs["budget"].iloc[0], len(set(sets)), len(sets), _batch(sets), *values)
        )
    columns = [*EXPERIMENT, "budget", "n_sets", "n_models", "averaged", *_MEASURES]
    return pd.DataFrame(rows, columns=columns)


def _share(parts: VarianceParts) -> float:
    return parts.search / sum(parts) if sum(parts) > EXACT**2 else np.nan


def _batch(sets: ArrayLike) -> int:
    """The most models that can be averaged both within one set and across sets."""
    sizes = np.unique(sets, return_counts=True)[1]
    return int(min(len(sizes), sizes.max()))


def _averages(errors: Floats, sets: ArrayLike) -> tuple[float, float]:
    def rmse(stacks: list[Floats]) -> float:
        return float(np.median([np.sqrt(np.mean(stack.mean(axis=0) ** 2)) for stack in stacks]))

    groups, n = [errors[np.equal(sets, name)] for name in np.unique(sets)], _batch(sets)
    single = rmse(list(errors[:, None]))
    if single <= EXACT:
        return np.nan, np.nan
    within = [group[:n] for group in groups if len(group) >= n]
    across = []
    for first in range(len(groups)):
        # Each average starts at another set, and takes another search of each.
        chosen = (groups[first:] + groups[:first])[:n]
        across.append(np.array([group[first % len(group)] for group in chosen]))
    return rmse(within) / single, rmse(across) / single


def median_parts(
    parts: pd.DataFrame, seed: int, columns: Sequence[str] = _MEASURES
) -> pd.DataFrame:
    """A row per algorithm and measure that it has: the median over its problems."""
    medians = intervals.medians_by(parts, ["algorithm"], columns, seed)
    return medians.dropna(subset="value", ignore_index=True)


def example_experiments(parts: pd.DataFrame) -> pd.DataFrame:
    """From ``variance_parts``: an experiment with a middling search part, and FFX's beside it."""
    typical = parts.sort_values("search", kind="stable").iloc[[len(parts) * 2 // 5]]
    control = parts[parts["algorithm"].eq("FFX") & parts["dataset"].isin(typical["dataset"])]
    return pd.concat([typical, control]).drop_duplicates(EXPERIMENT)


def error_curves(study: Study, parts: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The errors of one problem's experiments along one variable, in deviations of the truth.

    A row per model and value ``x`` of that ``variable``.
    """
    keys, problem = parts[EXPERIMENT].to_numpy(), study.problems[parts["dataset"].iloc[0]]
    runs = pd.concat([study.experiment_runs(*key) for key in keys], ignore_index=True)
    models = [model for key in keys for model in study.models(*key)]
    X = problem.sample(1000, seed)
    x, variable, curves, truth = along_one_variable(problem, models, X)
    errors = (curves - truth) / problem.truth(X).std()
    table = runs.loc[runs.index.repeat(len(x)), [*EXPERIMENT, "random_state", "search_seed"]]
    table = table.assign(variable=variable, x=np.tile(x, len(runs)), error=errors.ravel())
    return table.reset_index(drop=True)
