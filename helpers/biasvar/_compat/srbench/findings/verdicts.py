"""What the verdicts on the paper's claims say."""

from collections.abc import Sequence

import pandas as pd

from biasvar._compat.srbench.findings.wording import count, names, sign, span
from biasvar.srbench.questions import published
from biasvar.srbench.questions.claims import (
    CLEAR,
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    UNTESTABLE,
    Part,
    Verdict,
)

_VERSIONS = {
    "errors clipped": "clipped errors",
    "other points": "another sample of points",
    "node count": "the node count as the size",
}


def _estimate(part: Part) -> str:
    return span(part.estimate, "z.2f", (part.above, part.below))


def label(one: Verdict) -> str:
    """The verdict, marked if it covers only part of the claim."""
    return one.label


def grounds(one: Verdict) -> str:
    """The least favourable part of the claim, and what could not be tested."""
    gaps = "; ".join(one.gaps)
    if not one.parts:
        return f"In this data, {gaps}."
    part = one.parts[0]
    said = f"{part.statistic} is {_estimate(part)}, and the claim needs it {part.needs}."
    if len(one.parts) > 1:
        held = sum(part.verdict == HOLDS for part in one.parts)
        said = f"Parts that hold: {held} of {len(one.parts)}. In the least favourable, the {said}"
    else:
        said = f"The {said}"
    claimed = int(part.above == CLEAR) - int(part.below == -CLEAR)
    if part.verdict != HOLDS and claimed and sign(part.estimate) == claimed:
        said += " Its sign is as claimed, but the link is not shown to be that strong."
    return f"{said} Left untested: {gaps}." if gaps else said


def tally(verdicts: Sequence[Verdict]) -> str:
    """The claims by verdict."""
    partly = f"{HOLDS}, as far as tested"
    plural = {HOLDS: "hold", partly: "hold, as far as tested", FAILS: "do not hold"}
    said = []
    for verdict in (HOLDS, partly, FAILS, INCONCLUSIVE, UNTESTABLE):
        numbers = [one.claim.number for one in verdicts if one.label == verdict]
        if len(numbers) > 1:
            said.append(f"claims {names(numbers)} {plural.get(verdict, f'are {verdict}')}")
        elif numbers:
            said.append(f"claim {numbers[0]} {'' if verdict in plural else 'is '}{verdict}")
    return f"On this data, {'; '.join(said)}."


def reach(study_cells: pd.DataFrame) -> str:
    """How the data differs from that on which the claims were made."""
    said = "The paper's claims are about SRBench's runs, and a verdict is about this data alone."
    present = set(study_cells["algorithm"])
    absent = [name for name in published.MEAN_RANKS if name not in present]
    if len(absent) == len(published.MEAN_RANKS):
        return f"{said} It has none of the paper's ten algorithms."
    return f"{said} Of the paper's ten algorithms, it lacks {names(absent)}." if absent else said


def robustness(rechecked: pd.DataFrame) -> str:
    """From ``recheck``."""
    tested = rechecked[rechecked["as measured"] != UNTESTABLE].set_index("claim")
    if tested.empty:
        return "No claim is testable, so there is no verdict to recheck."
    changes = [
        f"With {_VERSIONS[version]}, claim {claim} changes from “{row['as measured']}” to "
        f"“{verdict}”."
        for claim, row in tested.iterrows()
        for version, verdict in row.items()
        if verdict != row["as measured"]
    ]
    return " ".join(changes) or (
        "Clipped errors, other points and the node count change nothing in the "
        f"{count(len(tested), 'verdict')} that could be reached."
    )


def parts_to_print(verdicts: Sequence[Verdict]) -> pd.DataFrame:
    """A row per tested part of each claim."""
    rows = [
        (one.claim.number, part.statistic, _estimate(part), part.needs, part.verdict)
        for one in verdicts
        for part in one.parts
    ]
    return pd.DataFrame(rows, columns=["claim", "statistic", "estimate", "needs to be", "verdict"])
