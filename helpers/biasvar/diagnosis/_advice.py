"""A diagnosis in words, with each gain in the units of the caller's own measure."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from biasvar._common.numbers import number, portion
from biasvar.diagnosis import units
from biasvar.diagnosis._candidates import RICHER, THRESHOLD
from biasvar.diagnosis._gains import ANOTHER_MODEL, MORE_ROWS, WORTH_HAVING
from biasvar.diagnosis._models import ALTERNATIVES, BLEND, CONSTANT, KERNEL, LINEAR, SPLINES
from biasvar.uncertainty import Interval

if TYPE_CHECKING:
    from biasvar.diagnosis._result import Diagnosis

_MOST = 0.75
"""A simple change is named first if it gets this share of the best gain."""
_PHRASES = {
    CONSTANT: "a constant prediction",
    LINEAR: "a linear model",
    SPLINES: "splines",
    KERNEL: "a kernel model",
    BLEND: "a blend of several models",
}
_MEANINGS = {
    SPLINES: "Splines let a linear model fit a smooth curve to each numeric column.",
    KERNEL: "A kernel model predicts from a row's similarity to training rows.",
}


class _Option(NamedTuple):
    remedy: str
    change: str
    gain: Interval


def sentences(report: "Diagnosis") -> Iterator[str]:
    if report.leaks:
        yield (
            f"First check for a leak: the column {report.leaks[0]!r} alone predicts the target "
            "almost perfectly."
        )
    measure = units.measure(report)
    # The measure's first mention says which class it is about.
    in_full = measure
    if report.pos_label is not None:
        in_full += f" (positive class {report.pos_label!r})"
    is_like_constant = report.lead.low <= 0
    if is_like_constant:
        own, constant = _before_and_after(report, -report.lead.value)
        how = "worse than" if report.lead.high < 0 else "not significantly better than"
        yield (
            f"The model is {how} a constant prediction: its {in_full} is {own}, and the "
            f"constant's is {constant}."
        )
    yield from _verdict(report, measure if is_like_constant else in_full)
    yield _dominant(report)
    if report.sampled_from:
        yield (
            f"These results are for a random sample of {report.rows:,} of the table's "
            f"{report.sampled_from:,} rows."
        )


def _verdict(report: "Diagnosis", measure: str) -> Iterator[str]:
    worth = WORTH_HAVING * report.scale
    now, limit = _before_and_after(report, worth)
    if report.comparison.loc[report.model, "error"] == 0:
        yield f"Nothing here helps: the {measure} is already {now}."
        return
    if report.verdict == "nothing helps":
        yield (
            f"Nothing here helps: the {measure} is {now}, and no remedy that was tried improves "
            f"it beyond {limit}."
        )
        return
    if report.best is not None:
        yield from _what_helps(report, _option(report, report.best), measure)
        return
    top = _option(report, report.remedies.index[0])
    yield (
        "Too few rows to tell: no remedy gives a significant gain, but a gain that is worth having "
        "cannot be ruled out."
    )
    if top.gain.value <= worth / 10:
        yield f"On this evidence, keep the model as it is. Its {measure} is {now}."
    else:
        effect = _effect(report, top.gain, measure)
        yield f"The most promising remedy is {_phrase(report, top)}, which may {effect}."
        yield from _explained(report, top)


def _what_helps(report: "Diagnosis", best: _Option, measure: str) -> Iterator[str]:
    simpler = _simpler(report, best)
    first = simpler or best
    yield f"Try {_phrase(report, first)}, which should {_effect(report, first.gain, measure)}."
    if simpler:
        yield "This comes first because it is simpler than the best remedy, with most of its gain."
    if best.gain.value < WORTH_HAVING * report.scale:
        yield "The gain is small, and may not be worth the change."
    if report.applied is None:
        return
    applied = _option(report, report.applied)
    if first[:2] != applied[:2]:
        which = "The best remedy" if simpler else "Without more rows, the best remedy"
        effect = _effect(report, applied.gain, units.measure(report))
        yield f"{which} is {_phrase(report, applied)}, which should {effect}."
    # No change can remove more variance than the model has, so the rest of its gain is bias.
    is_additive = report.scoring is None and report.loss != "zero_one"
    if is_additive and applied.remedy in (ANOTHER_MODEL, RICHER):
        share = 1 - report.variance / applied.gain.value
        if share > 0.5 and applied.gain.low > report.variance:
            yield (
                f"The diagnosed model is too rigid: at least {min(share, 0.99):.0%} of the "
                f"{units.loss(report)} that this change removes is bias."
            )
    yield from _explained(report, first, applied)


def _simpler(report: "Diagnosis", best: _Option) -> _Option | None:
    """What gets most of another model's gain: a change to the caller's, or else a single model."""
    if best.remedy != ANOTHER_MODEL:
        return None
    helping = report.remedies.index[report.remedies["helps"]]
    options = [_option(report, one) for one in helping if one not in (ANOTHER_MODEL, MORE_ROWS)]
    if _standard(report, best) == BLEND:
        gains = report.comparison[list(Interval._fields)]
        singles = (name for name in ALTERNATIVES if name in gains.index)
        options += [_Option(ANOTHER_MODEL, name, Interval(*gains.loc[name])) for name in singles]
    enough = _MOST * best.gain.value
    return next((one for one in options if one.gain.low > 0 and one.gain.value >= enough), None)


def _standard(report: "Diagnosis", option: _Option) -> str | None:
    """The standard model that the option is, if any. The caller's may have the same name."""
    if option.remedy != ANOTHER_MODEL or option.change not in report.settings:
        return None
    return option.change.partition(", ")[0].removesuffix(" (standard)")


def _phrase(report: "Diagnosis", option: _Option) -> str:
    if (name := _standard(report, option)) is None:
        return f"{option.remedy} ({option.change})"
    model, rule = _PHRASES.get(name, name), option.change.partition(", ")[2]
    return f"{model} with {THRESHOLD} ({rule})" if rule else model


def _explained(report: "Diagnosis", *options: _Option) -> Iterator[str]:
    """What the less familiar of these models are, and those in a blend among them."""
    named = {_standard(report, one): one.change for one in options}
    members = report.settings[named[BLEND]] if BLEND in named else ""
    if members:
        yield f"The blend is a weighted mean of predictions: {members}."
    yield from (words for name, words in _MEANINGS.items() if name in named or name in members)


def _option(report: "Diagnosis", remedy: str) -> _Option:
    change, *gain = report.remedies.loc[remedy, ["change", *Interval._fields]]
    return _Option(remedy, change, Interval(*gain))


def _effect(report: "Diagnosis", gain: Interval, measure: str) -> str:
    before, after = _before_and_after(report, gain.value)
    size, low, high = (units.converted(report, one) for one in gain)
    result = (
        f"from {before} to {after} (a gain of {number(size)}, with a 95% interval of "
        f"{number(low)} to {number(high)})"
    )
    if units.rises(report):
        return f"raise the {measure} {result}"
    if report.scoring is not None:
        return f"lower the {measure} {result}"
    return f"lower the {measure} by {portion(size / units.after(report))}, {result}"


def _before_and_after(report: "Diagnosis", gain: float) -> list[str]:
    """The measure now and after a gain, with another digit if the two are close."""
    values = units.after(report), units.after(report, gain)
    is_close = math.isclose(*values, rel_tol=0.02)
    return [number(value, digits=4 if is_close else 3) for value in values]


def _dominant(report: "Diagnosis") -> str:
    error = f"the diagnosed model's {units.loss(report)}"
    if report.error == 0:
        return "The model makes no error on the test rows."
    if report.dominant is None:
        return "Bias and variance could not be estimated."
    if report.dominant == "bias":
        share = min(report.bias / report.error, 1)
        return f"Bias and irreducible error together account for {share:.0%} of {error}."
    return f"Variance accounts for {1 - report.bias / report.error:.0%} of {error}."
