"""What the harder problems show, in sentences. They are plain text."""

import pandas as pd

from biasvar._compat.srbench.findings.wording import (
    FEW,
    PERCENT,
    SIGNED,
    count,
    extent,
    extreme,
    names,
    number,
    portion,
    sign,
    span,
)
from biasvar.srbench.questions.harder import INSIDE, OUTSIDE
from biasvar.srbench.questions.regions import with_roots
from biasvar.srbench.runs.audit import EXACT

NO_RUNS = "Not testable: the runs have no models of these problems."


def design(terms: pd.DataFrame) -> str:
    models = extent(terms["n_models"] + terms["undefined"], "d").removeprefix("from ")
    noisy = terms["target_noise"].any()
    noise = f", trained at noise level {names(sorted(set(terms['target_noise'])))}" * int(noisy)
    return f"A cell has {models} models{noise}."


def leaders(terms: pd.DataFrame) -> list[str]:
    """A sentence per problem: the best symbolic algorithm beside the best baseline."""
    said = []
    for name, own in terms.dropna(subset="error").groupby("dataset"):
        best = own.sort_values("error", kind="stable").groupby("symbolic").head(1)
        first, last = best.iloc[0], best.iloc[-1]
        sentence = f"On {name}, the lowest error is that of {first['algorithm']}, at "
        sentence += f"{number(first['error'])}."
        if len(best) > 1:
            kind = "symbolic algorithm" if last["symbolic"] else "baseline"
            symbolic = last if last["symbolic"] else first
            apart = (
                "is clear" if symbolic["gap_low"] * symbolic["gap_high"] > 0 else "could be chance"
            )
            sentence += (
                f" The best {kind} is {last['algorithm']}, at {number(last['error'])}; the "
                f"difference {apart}."
            )
        said.append(sentence)
    return said or [NO_RUNS]


def main_term(terms: pd.DataFrame, first: str) -> str:
    """Which term is the larger, by the corrected estimate. ``first`` names the first term."""
    cells = with_roots(terms).dropna(subset="share")
    larger = cells["share"].gt(0.5).groupby(cells["algorithm"]).mean()
    groups = {
        f"{first.capitalize()} is the larger term on every problem for": larger.eq(1),
        "Variance is the larger on every problem for": larger.eq(0),
        "Which is larger depends on the problem for": larger.between(0, 1, inclusive="neither"),
    }
    return " ".join(f"{start} {names(larger.index[x])}." for start, x in groups.items() if x.any())


def exactness(terms: pd.DataFrame) -> str:
    known = terms.dropna(subset="error")
    if known.empty:
        return ""
    best = known.loc[known["best_rmse"].idxmin()]
    if best["best_rmse"] <= EXACT:
        return f"These problems are not all unsolved: {best['algorithm']} solves {best['dataset']}."
    return (
        f"No model is exact. The best of all, by {best['algorithm']} on {best['dataset']}, has an "
        f"RMSE of {number(best['best_rmse'])} standard deviations."
    )


def checks(terms: pd.DataFrame) -> str:
    """How far the terms can be trusted: the audit, undefined models, and clipping."""
    own = terms[terms["symbolic"]]
    if own.empty:
        return ""
    total = own["n_models"] + own["undefined"]
    reproduced = (own["reproduced"] * total).sum() / max(total.sum(), 1)
    clipped = terms[terms["unclipped_error"] > 1.1 * terms["error"]]
    said = (
        f"Of {count(total.sum(), 'symbolic model')}, {portion(reproduced)} reproduce their "
        "library's test error. Left out as undefined at over 1% of the points: "
        f"{own['undefined'].sum():,}. Unclipped, the error would be over 10% higher in "
        f"{len(clipped)} of {count(terms['error'].count(), 'cell')}"
    )
    owners = sorted(set(clipped["algorithm"]))
    return said + (f", which belong to {names(owners)}." if 0 < len(owners) <= 3 else ".")


def extrapolation(medians: pd.DataFrame) -> str:
    def rows(region: str, measure: str) -> pd.DataFrame:
        return medians[medians["region"].eq(region) & medians["measure"].eq(measure)]

    growth = rows(OUTSIDE, "growth")
    if growth.empty:
        return NO_RUNS
    shares = rows(INSIDE, "share").merge(rows(OUTSIDE, "share"), on="algorithm")
    said = (
        f"Outside the ranges, a learner's RMSE changes by a factor of {extent(growth['value'])}. "
        f"Inside, the lowest RMSE is that of {extreme(rows(INSIDE, 'rmse'), '')} sd; outside, that "
        f"of {extreme(rows(OUTSIDE, 'rmse'), '')} sd."
    ).replace("of from", "from")
    if shares.empty:
        return said
    rises = shares["value_y"] > shares["value_x"]
    return (
        f"{said} Bias takes a larger share of the error outside than inside for {rises.sum()} of "
        f"{count(len(shares), 'learner')}; outside, that share is "
        f"{extent(shares['value_y'].clip(lower=0), PERCENT)}."
    )


def size_by_problem(links: pd.DataFrame) -> str:
    if links.empty:
        return "Not testable: no problem has three symbolic algorithms of different sizes."
    return (
        f"Larger models go with less bias on {links['bias'].lt(0).sum()} of "
        f"{count(len(links), 'problem')}, and with more variance on {links['variance'].gt(0).sum()}"
        f". {FEW}, so read these as observations and not as a test."
    )


def size_by_region(links: pd.DataFrame) -> str:
    said = []
    for row in links[links["measure"] == "variance"].itertuples():
        link = {1: "go with more", -1: "go with less", 0: "show no clear link with"}[sign(row)]
        said.append(
            f"{str(row.region).capitalize()} the Feynman ranges, larger models {link} variance: "
            f"{span(row, SIGNED)}."
        )
    return " ".join(said) or "On the Feynman problems, a link with size is not testable."
