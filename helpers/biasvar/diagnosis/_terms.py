"""The terms of a split as tables: by training rows, by target, and by what could be removed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from biasvar._types import Floats
from biasvar.diagnosis._split import Split
from biasvar.resampling.fitting import Outputs
from biasvar.resampling.halves import Estimate
from biasvar.uncertainty import Interval


def learning_curve(found: Split, smaller: Mapping[float, Outputs]) -> pd.DataFrame:
    """The terms by the number of training rows."""
    loss, by_share = found.loss, {1.0: found.estimate}
    for share, outputs in {0.5: found.models("first", "second"), **smaller}.items():
        stack = loss.stack(outputs)
        by_share[share] = Estimate.of_pairs(loss.judge, stack[0::2], stack[1::2])
    curve = {
        round(share * loss.judge.train_rows): replace(found, estimate=by_share[share]).terms()
        for share in sorted(by_share)
    }
    return frame(curve, "rows")


def by_target(found: Split) -> pd.DataFrame:
    """The terms in each class, or in each quarter of the target."""
    trial, usable = found.loss.trial, found.weights > 0
    if trial.table.classes is not None:
        parts = pd.Series(trial.table.classes[trial.truth], name="class")
    else:
        place = (pd.Series(trial.truth).rank() - 1) * 4 // len(trial.truth)
        names = np.array(["1: lowest", "2", "3", "4: highest"])
        parts = pd.Series(names[place.astype(int)], name="quarter of the target")
    points = pd.DataFrame(found.estimate.points(found.weights))[found.names]
    means = points[usable].groupby(parts[usable]).mean()
    if found.loss.name != "zero_one":
        means["variance"] = means["variance"].clip(upper=means["error"])
        means["bias"] = means["error"] - means["variance"]
    return means.assign(rows=parts[usable].value_counts())


def headroom(found: Split, best: Floats) -> pd.DataFrame:
    """The error as variance, bias that the ``best`` losses show to be removable, and a rest.

    No model's error on new rows can lie below the noise, so the noise is at most the rest.
    """
    _, bias, variance = found.terms().values()
    loss, lowest = found.loss, float(best @ found.weights)
    width = loss.judge.margin(best, found.weights, loss.trial.units)
    if lowest < bias.value:
        rest = Interval(lowest, max(lowest - width, 0), lowest + width)
    else:
        rest = bias._replace(high=min(bias.high, lowest + width))
    excess = bias.value - lowest
    of_variance = min(variance.high - variance.value, variance.value - variance.low)
    reach = np.hypot(loss.margin(found.estimate.points(found.weights)["bias"] - best), of_variance)
    removable = Interval(*np.maximum([excess, excess - reach, excess + reach], 0))
    parts = {"variance": variance, "removable bias": removable, "rest": rest}
    return pd.DataFrame(parts.values(), index=pd.Index(parts, name="part"))


def frame(found: Mapping[Any, Mapping[str, Interval]], level: str) -> pd.DataFrame:
    parts = {key: pd.DataFrame(terms.values(), index=list(terms)) for key, terms in found.items()}
    return pd.concat(parts, names=[level, "term"])
