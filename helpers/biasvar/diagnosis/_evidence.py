"""Train every model of a diagnosis, and gather what they show."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from biasvar.diagnosis import _doubts, _remedies, _terms
from biasvar.diagnosis._models import CONSTANT
from biasvar.diagnosis._result import Diagnosis
from biasvar.diagnosis._trial import FitError, Trial

_UNITS = {
    "squared": "mean squared error",
    "zero_one": "share of wrong predictions",
    "brier": "Brier loss",
    "log": "log loss",
    "poisson": "Poisson deviance",
}


def examine(
    trial: Trial,
    own: dict[str, Any],
    rivals: dict[str, Any],
    split_rivals: bool,
    pairs: int,
    width: int,
    shown: Callable[..., Iterable[Any]],
) -> Diagnosis:
    models, first, notes = own | rivals, next(iter(own)), []
    constant = next(name for name in rivals if name.startswith(CONSTANT))
    finals, stacks, curves = {}, {}, {}
    for name, model in shown(models.items(), desc="Splitting the error"):
        try:
            finals[name] = trial.final(name, model)
            if name in own or (split_rivals and name != constant):
                count = pairs if name in own else max(pairs // 3, 2)
                shares = (0.25, 0.125) if name == first else (0.25,)
                stacks[name] = _stacks(trial, name, model, count, shares)
                curves[name] = _terms.curve(trial, stacks[name], finals[name])
        except FitError as error:
            if name in own:
                raise
            notes.append(str(error))

    halves = {name: by_share[0.5] for name, by_share in stacks.items()}
    others = {name: models[name] for name in finals if name != first}
    options = _remedies.candidates(models[first], others, width)
    errors = _remedies.validate(trial, options, partial(shown, desc="Trying the remedies"))
    chosen = {}
    for key in errors.drop(_remedies.UNCHANGED).dropna().groupby("remedy").idxmin():
        with suppress(FitError):
            chosen[key] = finals[key[1]] if key[1] in others else trial.final(key[1], options[key])
    if untried := {"a simpler model", "a richer model"} - {remedy for remedy, _ in chosen}:
        notes.append(f"No setting of {first} was found that gives {' or '.join(sorted(untried))}.")
    if rough := [name for name, stack in halves.items() if _terms.is_rough(trial, stack)]:
        notes.append(
            f"The terms of {', '.join(rough)} are those of models trained on half the rows. These "
            "samples overlap, so some variance counts as bias."
        )

    leads = {name: trial.mean(finals[first], losses) for name, losses in finals.items()}
    comparison = pd.DataFrame(
        [(trial.mean(finals[name])[0], d, d - w, d + w) for name, (d, w) in leads.items()],
        pd.Index(leads, name="model"),
        ["error", "value", "low", "high"],
    )
    comparison.loc[first, ["low", "high"]] = np.nan
    rounding = 1e-9 * trial.mean(finals[constant])[0]
    terms = {name: c.loc[c.index[-1][0]] for name, (c, _) in curves.items()}
    votes = {
        n: _terms.votes(trial, s) for n, s in halves.items() if trial.table.classes is not None
    }
    return Diagnosis(
        model=first,
        loss=trial.loss,
        unit=_UNITS[trial.loss] + ", classes weighted equally" * trial.balanced,
        remedies=_remedies.gains(trial, finals[first], stacks[first], chosen, rounding),
        terms=pd.concat(terms, names=["model"]),
        notes=tuple(notes),
        warnings=tuple(_doubts.in_errors(trial, finals, constant, halves)),
        comparison=comparison,
        train_rows=trial.table.source[trial.train],
        test_rows=trial.table.source[trial.test],
        curve=curves[first][0],
        candidates=errors,
        by_target=_terms.by_target(trial, curves[first][1]),
        zero_one=_terms.frame(votes, "model") if votes else None,
    )


def _stacks(
    trial: Trial, name: str, model: Any, pairs: int, smaller: tuple[float, ...]
) -> dict[float, NDArray[Any]]:
    stacks = {0.5: trial.predict(name, model, trial.pairs(0.5, pairs))}
    units = trial.table.strata(trial.train)[1]
    for share in smaller:
        # A model may need more rows than this, and the result can do without them.
        with suppress(FitError):
            if share * len(trial.train) >= 10 and (units is None or share * len(set(units)) >= 1):
                stacks[share] = trial.predict(name, model, trial.pairs(share, pairs))
    return stacks
