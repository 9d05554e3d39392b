"""A model's error, bias and variance over the folds, by the method of ``resampling.halves``."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from biasvar._types import Floats
from biasvar.diagnosis._folds import train_rows
from biasvar.diagnosis._metrics import Loss
from biasvar.diagnosis._models import Model
from biasvar.diagnosis._trial import FitError, Trial
from biasvar.resampling.fitting import Outputs
from biasvar.resampling.halves import Estimate, stacked
from biasvar.resampling.samples import Draw, Sampler
from biasvar.uncertainty import Interval

_SMALLEST_SAMPLE = 10


@dataclass(frozen=True, eq=False)
class Split:
    """What a model's copies predict, and the terms that follow."""

    loss: Loss
    whole: Outputs
    draws: list[Outputs]
    """Each has the five models of a ``samples.Draw``."""
    weights: Floats
    """Of the test rows. They are zero in a fold where the model failed on every half."""
    estimate: Estimate
    failure: FitError | None

    @property
    def names(self) -> list[str]:
        return ["error", "bias", self.estimate.share_of_error]

    def terms(self, rows: NDArray[np.bool_] | None = None) -> dict[str, Interval]:
        """The three terms that add up, over all test rows or over some."""
        weights = self.weights if rows is None else self.weights * rows
        found = self.estimate.terms(weights, self.loss.trial.units)
        return {name: found[name] for name in self.names}

    def models(self, *names: str) -> Outputs:
        """The models of every draw that have these names in ``samples.Draw``."""
        places = [Draw._fields.index(name) for name in names]
        return joined([{m: stack[places] for m, stack in draw.items()} for draw in self.draws])

    def votes(self) -> dict[str, Interval]:
        """The terms of 0-1 loss, from the labels that the models predict."""
        estimate = _estimate(replace(self.loss, name="zero_one"), self.whole, self.draws)
        return estimate.terms(self.weights, self.loss.trial.units)


def split(loss: Loss, model: Model, draws: int) -> Split:
    whole = loss.trial.whole(model)
    found, usable, failure = loss.trial.sampled(model, Sampler.draw, draws, salt=1)
    weights = loss.weights * usable
    estimate = _estimate(loss, whole, found)
    return Split(loss, whole, found, weights / weights.sum(), estimate, failure)


def pairs(trial: Trial, model: Model, share: float, count: int) -> Outputs | None:
    """Pairs of models that are trained on a share of the rows, if the model can do with so few."""
    if count == 0 or share * train_rows(trial.folds) < _SMALLEST_SAMPLE:
        return None
    drawing = partial(Sampler.pair, share=share)
    try:
        found, usable, _ = trial.sampled(model, drawing, count, salt=round(1 / share))
    except FitError:
        return None
    return joined(found) if usable.all() else None


def joined(outputs: list[Outputs]) -> Outputs:
    return {method: np.concatenate([one[method] for one in outputs]) for method in outputs[0]}


def _estimate(loss: Loss, whole: Outputs, draws: list[Outputs]) -> Estimate:
    stacks = stacked(list(loss.stack(whole)), [list(loss.stack(draw)) for draw in draws])
    return Estimate.of_whole(loss.judge, stacks)
