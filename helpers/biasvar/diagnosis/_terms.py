"""The error's components as tables: by training rows, by target, and by what can be removed."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from biasvar._common.types import Floats
from biasvar.diagnosis._components import Components
from biasvar.diagnosis._folds import FOLDS
from biasvar.resampling.fitting import Outputs
from biasvar.resampling.halves import Estimate
from biasvar.uncertainty import Interval


def learning_curve(found: Components, smaller: Mapping[float, Outputs]) -> pd.DataFrame:
    """The error and its components by the number of training rows."""
    loss, by_share = found.loss, {1.0: found.terms()}
    estimates = {}
    if found.estimate is not None and found.estimate.half is not None and found.is_complete:
        estimates[0.5] = found.estimate.half
    for share, outputs in smaller.items():
        stack = loss.stack(outputs)
        estimates[share] = Estimate.of_pairs(loss.evaluation, stack[0::2], stack[1::2])
    for share, estimate in estimates.items():
        terms = estimate.terms(loss.weights, loss.cv.units)
        by_share[share] = {name: terms[name] for name in found.names}
    curve = {
        round(share * loss.evaluation.train_rows): by_share[share] for share in sorted(by_share)
    }
    return frame(curve, "rows")


def by_target(found: Components) -> pd.DataFrame:
    """The same in each class, or in each quarter of the target."""
    cv, weights, name = found.loss.cv, found.loss.weights, found.names[-1]
    if cv.table.classes is not None:
        parts = pd.Series(cv.table.classes[cv.truth], name="class")
    else:
        place = (pd.Series(cv.truth).rank() - 1) * 4 // len(cv.truth)
        names = np.array(["1: lowest", "2", "3", "4: highest"])
        parts = pd.Series(names[place.astype(int)], name="quarter of the target")

    def mean(values: Floats, weights: Floats) -> pd.Series:
        totals = pd.Series(weights).groupby(parts).sum()
        return pd.Series(values * weights).groupby(parts).sum() / totals

    error = mean(found.losses, weights)
    variance = error * np.nan
    if found.estimate is not None:
        known = weights * found.covered
        variance = mean(found.estimate.points(known)[name], known)
    if found.loss.name != "zero_one":
        variance = variance.clip(upper=error)
    columns = {"error": error, "bias": error - variance, name: variance}
    return pd.DataFrame(columns).assign(rows=parts.value_counts())


def by_period(found: Components) -> pd.DataFrame | None:
    """The same in each fold of a time series, or in fifths of the test rows if folds are fewer."""
    cv, ranks = found.loss.cv, found.loss.cv.table.sampler.ranks
    if ranks is None or cv.table.time is None:
        return None
    ranks, times, period = ranks[cv.tested], cv.table.time.iloc[cv.tested], cv.fold_of_row
    if len(cv.folds) < FOLDS:
        period = np.searchsorted(np.sort(ranks), ranks) * FOLDS // len(ranks)
    rows = []
    for number in np.unique(period[found.loss.weights > 0]):
        inside = period == number
        first, last = times[inside].iloc[[ranks[inside].argmin(), ranks[inside].argmax()]]
        terms = {name: term.value for name, term in found.terms(inside).items()}
        rows.append({"from": first, "to": last, **terms, "rows": inside.sum()})
    return pd.DataFrame(rows)


def headroom(found: Components, best: Floats) -> pd.DataFrame:
    """The error as variance, bias that the ``best`` losses show to be removable, and a rest.

    No model's test error can lie below the irreducible error, which is therefore at most the rest.
    """
    _, bias, variance = found.terms().values()
    loss, lowest = found.loss, float(best @ found.loss.weights)
    width = loss.evaluation.margin(best, loss.weights, loss.cv.units)
    if lowest >= bias.value:
        rest = bias._replace(high=min(bias.high, lowest + width))
    else:
        rest = Interval(lowest, max(lowest - width, 0), lowest + width)
    excess, at_rows = bias.value - lowest, found.losses
    if found.estimate is not None and found.is_complete:
        at_rows = found.estimate.points(loss.weights)["bias"]
    of_variance = min(variance.high - variance.value, variance.value - variance.low)
    reach = np.hypot(loss.margin(at_rows - best), of_variance)
    removable = Interval(*np.maximum([excess, excess - reach, excess + reach], 0))
    parts = {"variance": variance, "removable bias": removable, "rest": rest}
    return pd.DataFrame(parts.values(), index=pd.Index(parts, name="part"))


def frame(found: Mapping[Any, Mapping[str, Interval]], level: str) -> pd.DataFrame:
    parts = {key: pd.DataFrame(terms.values(), index=list(terms)) for key, terms in found.items()}
    return pd.concat(parts, names=[level, "term"])
