"""Every fit of a diagnosis, and the changes that need no fit. No verdict is reached here."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from biasvar.decomposition import decompose
from biasvar.diagnosis import _components, _thresholds
from biasvar.diagnosis._blend import blended
from biasvar.diagnosis._budget import Budget
from biasvar.diagnosis._candidates import (
    AS_FLEXIBLE,
    AVERAGING,
    OTHER_VALUE,
    RICHER,
    SIMPLER,
    THRESHOLD,
    Candidate,
    candidates,
    class_weights,
    hyperparameter_paths,
    recent_rows,
)
from biasvar.diagnosis._components import Components
from biasvar.diagnosis._cross_validation import FitError
from biasvar.diagnosis._flexibility import Flexibility
from biasvar.diagnosis._folds import train_rows
from biasvar.diagnosis._gains import ANOTHER_MODEL, WORTH_HAVING, Key, PairedTest
from biasvar.diagnosis._hyperparameters import is_search
from biasvar.diagnosis._metrics import Metric, errors_of
from biasvar.diagnosis._models import ALTERNATIVES, BLEND, CONSTANT, DECOMPOSED, ModelSpec
from biasvar.diagnosis._setup import Setup
from biasvar.diagnosis._wrappers import AveragedClassifier, AveragedRegressor, seeded
from biasvar.resampling.fitting import Outputs
from biasvar.resampling.plain import PlainEstimator
from biasvar.resampling.samples import Draw

_SMALLER_SHARES = (0.25, 0.125)


@dataclass(frozen=True, eq=False)
class Evidence:
    components: dict[str, Components]
    """By model. The advice is for the first."""
    constant: Outputs
    seed: int
    """For the standard models among ``estimators``."""
    smaller: dict[float, Outputs] = field(default_factory=dict)
    """Pairs of the first model's fits to samples, by their share of the rows."""
    tried: dict[Key, Outputs | None] = field(default_factory=dict)
    """What each change predicts, or None where it failed."""
    estimators: dict[Key, Any] = field(default_factory=dict)
    """Each change as an unfitted estimator for the caller's table."""
    settings: dict[str, str] = field(default_factory=dict)
    """Of each standard model."""
    notes: list[str] = field(default_factory=list)

    def add(
        self, key: Key, outputs: Outputs | None, model: ModelSpec, for_table: Any = None
    ) -> None:
        self.tried[key] = outputs
        estimator = model.for_table() if for_table is None else for_table
        self.estimators[key] = seeded(estimator, self.seed) if model.is_standard else estimator
        if key[0] == ANOTHER_MODEL and model.settings:
            self.settings[key[1]] = model.settings


def gather(
    setup: Setup, metric: Metric, rounds: int, decompose_standard: bool, bar: Any
) -> Evidence:
    loss, cv = setup.loss, setup.loss.cv
    first, budget = next(iter(setup.own.values())), Budget.of(rounds, loss)
    alternatives = _alternatives(setup, decompose_standard)
    draws = dict.fromkeys(setup.own, budget.draws)
    if decompose_standard:
        for name, model in alternatives.items():
            if model.name in DECOMPOSED:
                draws.setdefault(name, max(budget.draws // 3, 1))
    paths = hyperparameter_paths(first, cv.table, budget.far_values)
    changes = candidates(first, cv.table, loss.name)
    all_rows = setup.sampled_from or len(cv.table.y)
    changes += recent_rows(first, cv.table, train_rows(cv.folds), all_rows)
    changes += [Candidate(ANOTHER_MODEL, name, model) for name, model in alternatives.items()]
    more_pairs = budget.averaged_pairs - budget.draws
    pairs = more_pairs + len(_SMALLER_SHARES) * budget.small_pairs
    varied = sum(map(len, paths))
    fits = 1 + varied + len(changes) + len(Draw._fields) * sum(draws.values()) + 2 * pairs
    bar.total = fits * len(cv.folds) + varied + bool(varied)

    own = _components.decomposed(loss, first, budget.draws)
    found = Evidence({first.name: own}, cv.whole(setup.standard[CONSTANT]), cv.seed % 2**31)
    if uses_labels := _thresholds.uses_labels(metric, loss, own.whole):
        changes += class_weights(first)
        bar.total += len(class_weights(first)) * len(cv.folds)
    _try_paths(found, setup, metric, paths)
    _try_each(found, setup, changes, draws)
    if not {SIMPLER, RICHER, AS_FLEXIBLE, OTHER_VALUE} & {remedy for remedy, _ in found.tried}:
        found.notes.append(_why_no_hyperparameter(first))
    blend = _try_blend(found, setup, alternatives)
    if uses_labels and len(np.unique(cv.table.y)) == 2:
        _try_thresholds(found, setup, metric, blend)

    if own.is_complete:
        members = [own.models("first", "second")]
        members += filter(None, [_components.pairs(cv, first, 0.5, more_pairs)])
        _try_averaging(found, setup, _components.joined(members))
    for share in _SMALLER_SHARES:
        if outputs := _components.pairs(cv, first, share, budget.small_pairs):
            found.smaller[share] = outputs
    return found


def _try_paths(found: Evidence, setup: Setup, metric: Metric, paths: list[list[Candidate]]) -> None:
    """A path ends at a value that is far behind the model, since the next would be worse still."""
    first, test = next(iter(setup.own.values())), PairedTest(metric)
    flexibility = Flexibility(setup.loss, first)
    before = metric.errors(found.components[first.name].whole)
    far_behind = -WORTH_HAVING * test.mean(before)
    for path in paths:
        for _, change, model, _ in path:
            try:
                if (remedy := flexibility.remedy(model)) is None:
                    continue
                outputs = setup.loss.cv.whole(model)
            except ValueError as error:
                # A value outside the range that the estimator allows is no candidate.
                if not getattr(error, "cause", "").startswith("InvalidParameterError"):
                    found.notes.append(f"The change {change} could not be evaluated: {error}")
                continue
            found.add((remedy, change), outputs, model)
            after = errors_of(metric, outputs) if model is not path[-1].model else None
            if after is not None and test.gain(before, after).high < far_behind:
                break


def _try_each(
    found: Evidence, setup: Setup, changes: list[Candidate], draws: dict[str, int]
) -> None:
    for remedy, change, model, for_table in changes:
        outputs = None
        try:
            if remedy == ANOTHER_MODEL and change in draws:
                found.components[change] = _components.decomposed(setup.loss, model, draws[change])
                outputs = found.components[change].whole
            else:
                outputs = setup.loss.cv.whole(model)
        except FitError as error:
            if remedy == ANOTHER_MODEL and change in setup.own:
                raise
            found.notes.append(f"The remedy '{remedy}: {change}' could not be evaluated: {error}")
        found.add((remedy, change), outputs, model, for_table)


def _try_blend(
    found: Evidence, setup: Setup, alternatives: dict[str, ModelSpec]
) -> tuple[ModelSpec, Outputs] | None:
    outputs = {
        name: predicted
        for name, model in alternatives.items()
        if name not in setup.own and model.name in ALTERNATIVES and model.name != CONSTANT
        if (predicted := found.tried[ANOTHER_MODEL, name]) is not None
    }
    if len(outputs) < 2:
        return None
    model, joint = blended(setup.loss, {name: alternatives[name] for name in outputs}, outputs)
    model = replace(model, name=_free_name(BLEND, setup))
    found.add((ANOTHER_MODEL, model.name), joint, model)
    return model, joint


def _try_thresholds(
    found: Evidence, setup: Setup, metric: Metric, blend: tuple[ModelSpec, Outputs] | None
) -> None:
    loss, first = setup.loss, next(iter(setup.own.values()))
    own = found.components[first.name].whole
    if _thresholds.rewards_one_class(metric, loss, own):
        found.notes.append(
            "No decision threshold is tried, because predicting one class for every row already "
            "gives a perfect score. A score such as 'f1' counts both kinds of mistake."
        )
        return
    if best := _thresholds.tuned(metric, loss, first, own):
        found.add((THRESHOLD, best.change), best.outputs, best.model)
    if blend and (best := _thresholds.tuned(metric, loss, *blend)):
        found.add((ANOTHER_MODEL, f"{best.model.name}, {best.change}"), best.outputs, best.model)


def _try_averaging(found: Evidence, setup: Setup, members: Outputs) -> None:
    """The mean of the members' predictions, or their majority vote on a label."""
    cv, first, labels = setup.loss.cv, next(iter(setup.own.values())), members["predict"]
    joint = {method: stack.mean(axis=0, keepdims=True) for method, stack in members.items()}
    if cv.table.classes is not None:
        joint["predict"] = decompose(labels, labels[0], "zero_one").majority_vote[None]
    kind = AveragedRegressor if cv.table.classes is None else AveragedClassifier
    model = replace(first, estimator=kind(first.for_target(), len(labels), cv.seed), target="as is")
    found.add((AVERAGING, f"{len(labels)} models, each on half the rows"), joint, model)


def _why_no_hyperparameter(model: ModelSpec) -> str:
    if is_search(model.estimator):
        return f"No hyperparameter is varied, because {model.name} has a search of its own."
    if isinstance(model.estimator, PlainEstimator):
        return f"No hyperparameter is varied, because {model.name} has no get_params method."
    return (
        f"No hyperparameter of {model.name} was found that changes its predictions when it is "
        "varied. Use decompose_curve to vary one of your choice."
    )


def _alternatives(setup: Setup, all_standard: bool) -> dict[str, ModelSpec]:
    alternatives = dict(list(setup.own.items())[1:])
    for name, model in setup.standard.items():
        if name in ALTERNATIVES or (all_standard and name in DECOMPOSED):
            alternatives[_free_name(name, setup)] = model
    return alternatives


def _free_name(name: str, setup: Setup) -> str:
    """A standard model keeps its place if one of the caller's has its name."""
    return f"{name} (standard)" if name in setup.own else name
