"""From what every changed model predicts to the tables of remedies, candidates and models."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from biasvar._common.types import Floats
from biasvar.diagnosis import _gains
from biasvar.diagnosis._candidates import RECENT_ROWS
from biasvar.diagnosis._components import Components
from biasvar.diagnosis._evidence import Evidence
from biasvar.diagnosis._gains import ANOTHER_MODEL, MORE_ROWS, Key, PairedTest, Verdict
from biasvar.diagnosis._metrics import Metric, errors_of
from biasvar.diagnosis._scoring import Score
from biasvar.resampling.constants import TRIMMED
from biasvar.resampling.fitting import Outputs
from biasvar.uncertainty import Interval

UNCHANGED: Key = ("none", "the model as it is")


@dataclass(frozen=True, eq=False)
class Findings:
    remedies: pd.DataFrame
    verdict: Verdict
    candidates: pd.Series
    comparison: pd.DataFrame
    lead: Interval
    """The model's gain over a constant prediction."""
    scale: float
    notes: list[str]


def compare(metric: Metric, evidence: Evidence) -> Findings:
    """Compare every change with the first model."""
    (name, components), tried = next(iter(evidence.components.items())), evidence.tried
    before, notes = metric.errors(components.whole), []
    errors = {}
    for key, outputs in tried.items():
        if (found := errors_of(metric, outputs)) is not None:
            errors[key] = found
    test = PairedTest(metric, fit_deviation=_fit_deviation(metric, components))
    lead, of_constant = Interval(np.nan, np.nan, np.nan), errors_of(metric, evidence.constant)
    if of_constant is not None:
        if isinstance(metric, Score):
            test = replace(test, lead=_gains.lead_over(test, of_constant, before, errors.values()))
        lead = test.gain(of_constant, before)
    gains, error = _gains.measured(test, before, errors), test.mean(before)
    if any(remedy == RECENT_ROWS and gain.low > 0 for (remedy, _), gain in gains.items()):
        notes.append(
            "The gain from more rows is not forecast. Older rows make the model worse, so the data "
            "drift, and the learning curve does not tell what new rows would gain."
        )
    elif (forecast := _forecast(test, components, before, evidence.smaller.get(0.25))) is not None:
        gains[MORE_ROWS, "twice as many, by forecast"] = forecast
    else:
        notes.append(
            "The gain from more rows could not be forecast, because models fitted to half the "
            "training rows failed or could not be scored."
        )
    rounding = 1e-9 * abs(error if of_constant is None else test.mean(of_constant))
    remedies, verdict = _gains.verdict_on(gains, test.scale(error), rounding)

    means = {key: test.mean(errors[key]) if key in errors else np.nan for key in tried}
    candidates = pd.Series({UNCHANGED: error, **means}, name="error")
    candidates.index.names = ["remedy", "change"]
    rows = {name: (error, 0.0, np.nan, np.nan)}
    for (remedy, alternative), after in errors.items():
        if remedy == ANOTHER_MODEL:
            rows[alternative] = (test.mean(after), *test.gain(before, after))
    columns = ["error", *Interval._fields]
    comparison = pd.DataFrame(rows.values(), pd.Index(rows, name="model"), columns)
    return Findings(remedies, verdict, candidates, comparison, lead, test.scale(error), notes)


def lowest_losses(components: Components, tried: Mapping[Key, Outputs | None]) -> Floats:
    """Each row's loss under the model that is best on the other rows."""
    found = (errors_of(components.loss, outputs) for outputs in (components.whole, *tried.values()))
    return PairedTest(components.loss).chosen([losses for losses in found if losses is not None])


def _fit_deviation(metric: Metric, components: Components) -> float:
    if len(components.loss.cv.folds) > 2 or len(components.draws) < 2 or components.failure:
        return 0
    ones = (replace(components, draws=[draw]).models("whole_trimmed") for draw in components.draws)
    return float(np.std([metric.errors(one) @ metric.weights for one in ones], ddof=1))


def _forecast(
    test: PairedTest, components: Components, before: Floats, quarters: Outputs | None
) -> Interval | None:
    """The trimmed samples give a second doubling, a little earlier. The two steady each other."""
    metric = test.metric
    if not components.is_complete:
        return None
    half = errors_of(metric, components.models("first", "second"))
    half_trimmed = errors_of(metric, components.models("first_trimmed", "second_trimmed"))
    trimmed = errors_of(metric, components.models("whole_trimmed"))
    if half is None or half_trimmed is None or trimmed is None:
        return None
    last, quarter = (half + half_trimmed - before - trimmed) / 2, errors_of(metric, quarters)
    earlier = 0 if quarter is None else test.mean(quarter - half)
    reached = components.loss.evaluation.train_rows * math.sqrt(1 - TRIMMED)
    doublings = math.log2(len(components.loss.cv.table.y) / reached)
    return _gains.forecast(test, before, last, earlier, doublings)
