"""What printing three decimals does to bias and variance, and how much re-tuning undoes."""

import re

import numpy as np
import pandas as pd

from biasvar.srbench.cells import CELL
from biasvar.srbench.runs import audit, sources
from biasvar.srbench.study import study_of

__all__ = ["round_constants", "rounding_effect", "typical_effect"]


def round_constants(text: str, decimals: int = 3) -> str:
    """A model string as Operon prints it with ``decimals`` decimals."""
    return re.sub(r"[0-9]+\.[0-9]+", lambda number: f"{float(number[0]):.{decimals}f}", text)


def rounding_effect(
    n_problems: int, decimals: int = 3, points: int = 10_000, seed: int = 0
) -> pd.DataFrame:
    """Our Operon models on some problems, ``rounded`` and then ``re-tuned``.

    A row per cell and version, at the lowest and the highest noise level. ``bias`` and
    ``variance`` are the RMS bias and the root of the variance, as multiples of those of the
    unrounded models. ``lost`` counts the models that are no longer finite.
    """
    runs = sources.load_runs("small-budget")
    runs = runs[runs["algorithm"].eq("Operon") & runs["status"].eq("")]
    problems = np.random.default_rng(seed).permutation(sorted(set(runs["dataset"])))[:n_problems]
    levels = runs["target_noise"].agg(["min", "max"])
    runs = runs[runs["dataset"].isin(problems) & runs["target_noise"].isin(levels)]

    # As with SRBench's file, the audit knows the reported error but not the rows behind it.
    printed = runs["symbolic_model"].map(lambda text: round_constants(text, decimals))
    retuned = runs.assign(symbolic_model=printed, own_test_rows=False)
    versions = {"rounded": retuned.assign(mse_test=np.nan), "re-tuned": retuned}

    def terms(version: pd.DataFrame) -> pd.DataFrame:
        cells = study_of(version, points, seed, exclude=False).cells.set_index(CELL)
        floor = audit.EXACT * cells["truth_sd"]
        bias, spread = cells["rms_bias"], np.sqrt(cells["variance"])
        return cells.assign(bias=bias.clip(lower=floor), variance=spread.clip(lower=floor))

    exact = terms(runs)
    tables = []
    for name, version in versions.items():
        cells = terms(version).reindex(exact.index)
        ratios = cells[["bias", "variance"]] / exact[["bias", "variance"]]
        lost = exact["n_models"] - cells["n_models"].fillna(0)
        tables.append(ratios.assign(version=name, models=exact["n_models"], lost=lost))
    return pd.concat(tables).reset_index()


def typical_effect(effect: pd.DataFrame) -> pd.DataFrame:
    """Per noise level and version: the median multiples, and the share of cells left intact."""
    intact = effect[["bias", "variance"]].apply(lambda r: r.between(1 / 1.5, 1.5)).all(axis=1)
    groups = effect.assign(intact=intact).groupby(["target_noise", "version"], sort=False)
    table = groups.agg(
        cells=("intact", "size"),
        bias=("bias", "median"),
        variance=("variance", "median"),
        intact=("intact", "mean"),
        lost=("lost", "sum"),
    )
    return table.reset_index().sort_values("target_noise", kind="stable", ignore_index=True)
