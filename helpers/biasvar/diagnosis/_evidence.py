"""Every fit of a diagnosis. Nothing is decided here."""

from dataclasses import dataclass, replace
from typing import Any

from biasvar.diagnosis import _split
from biasvar.diagnosis._candidates import Candidate, candidates
from biasvar.diagnosis._effort import Effort
from biasvar.diagnosis._gains import ANOTHER_MODEL
from biasvar.diagnosis._models import CONSTANT, RIVALS, Model
from biasvar.diagnosis._remedies import Key, averaged
from biasvar.diagnosis._setting import Setting
from biasvar.diagnosis._split import Split
from biasvar.diagnosis._trial import FitError
from biasvar.diagnosis._wrappers import AveragedClassifier, AveragedRegressor
from biasvar.resampling.fitting import Outputs
from biasvar.resampling.samples import Draw

_SMALLER_SHARES = (0.25, 0.125)


@dataclass(frozen=True, eq=False)
class Evidence:
    splits: dict[str, Split]
    """By model. The advice is for the first."""
    smaller: dict[float, Outputs]
    """Pairs of its copies, by their share of the rows."""
    tried: dict[Key, Outputs | None]
    """What each change predicts, or None where it failed."""
    estimators: dict[Key, Any]
    """Each change as an unfitted estimator for the caller's table."""
    constant: Outputs
    notes: list[str]


def gather(setting: Setting, rounds: int, split_standard: bool, bar: Any) -> Evidence:
    loss, trial = setting.loss, setting.loss.trial
    first, effort = next(iter(setting.own.values())), Effort.of(rounds, trial)
    rivals = _rivals(setting, split_standard)
    draws = dict.fromkeys(setting.own, effort.draws)
    if split_standard:
        for name, model in rivals.items():
            if model.name != CONSTANT:
                draws.setdefault(name, max(effort.draws // 3, 1))
    changes = candidates(first, trial.table, loss.name, effort.far_settings)
    changes += [Candidate(ANOTHER_MODEL, name, model) for name, model in rivals.items()]
    more_pairs = effort.averaged_pairs - effort.draws
    pairs = more_pairs + len(_SMALLER_SHARES) * effort.small_pairs
    fits = 1 + len(changes) + len(Draw._fields) * sum(draws.values()) + 2 * pairs
    bar.total = fits * len(trial.folds)

    splits, notes = {first.name: _split.split(loss, first, effort.draws)}, []
    tried: dict[Key, Outputs | None] = {}
    for remedy, change, model in changes:
        try:
            if remedy == ANOTHER_MODEL and change in draws:
                splits[change] = _split.split(loss, model, draws[change])
                tried[remedy, change] = splits[change].whole
            else:
                tried[remedy, change] = trial.whole(model)
        except FitError as error:
            if remedy == ANOTHER_MODEL and change in setting.own:
                raise
            tried[remedy, change] = None
            if remedy == ANOTHER_MODEL:
                notes.append(str(error))
    estimators = {(remedy, change): model.for_table() for remedy, change, model in changes}

    if splits[first.name].weights.all():
        copies = [splits[first.name].models("first", "second")]
        copies += filter(None, [_split.pairs(trial, first, 0.5, more_pairs)])
        key, tried_average = averaged(splits[first.name], _split.joined(copies))
        tried[key] = tried_average
        estimators[key] = _averaging(setting, first, sum(len(one["predict"]) for one in copies))
    smaller = {s: _split.pairs(trial, first, s, effort.small_pairs) for s in _SMALLER_SHARES}
    return Evidence(
        splits,
        {share: outputs for share, outputs in smaller.items() if outputs is not None},
        tried,
        estimators,
        trial.whole(setting.standard[CONSTANT]),
        notes,
    )


def _rivals(setting: Setting, all_standard: bool) -> dict[str, Model]:
    rivals = dict(list(setting.own.items())[1:])
    for name, model in setting.standard.items():
        if all_standard or name in RIVALS:
            # A standard model keeps its place if one of the caller's has its name.
            rivals[f"{name} (standard)" if name in setting.own else name] = model
    return rivals


def _averaging(setting: Setting, model: Model, copies: int) -> Any:
    trial = setting.loss.trial
    kind = AveragedRegressor if trial.table.classes is None else AveragedClassifier
    joint = kind(model.for_target(), copies, trial.seed)
    return replace(model, estimator=joint, target="as is").for_table()
