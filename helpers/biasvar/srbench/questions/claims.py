"""The seven claims of Kammerer, Kronberger and Winkler (2024), each judged by a stated rule.

A rule has parts, and a part asks whether a statistic lies in a range. See docs/claims.md.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from biasvar.srbench.questions import published
from biasvar.srbench.stats import intervals
from biasvar.srbench.stats.correlations import ALGORITHM, FEWEST, PROBLEM, Correlations
from biasvar.srbench.stats.intervals import MIN_PROBLEMS, Estimate
from biasvar.srbench.stats.measures import BLOCK, MIN_RUNS, complete_blocks, relative_errors
from biasvar.srbench.stats.ranks import rank_draws

__all__ = ["part_table", "rechecked_verdicts", "verdict_table", "verdicts"]

HOLDS, FAILS, INCONCLUSIVE, UNTESTABLE = "holds", "does not hold", "inconclusive", "not testable"

CLEAR = 0.2
"""A rank correlation beyond this, of either sign, is a clear link."""
GENETIC = ("Operon", "GP-GOMEA", "AFP", "AFP_FE", "EPLEX", "gplearn", "ITEA")
DETERMINISTIC = ("AIFeynman", "FFX")
STOCHASTIC = (*GENETIC, "DSR")
_NAMES = {"rmse": "RMSE", "bias": "bias", "root_variance": "variance"}


@dataclass(frozen=True)
class Part:
    """A statistic, and the range in which the claim puts it."""

    statistic: str
    estimate: Estimate
    above: float = -np.inf
    below: float = np.inf

    @property
    def verdict(self) -> str:
        _, low, high, _ = self.estimate
        if np.isnan(low):
            return UNTESTABLE
        if self.above < low and high < self.below:
            return HOLDS
        return FAILS if high < self.above or self.below < low else INCONCLUSIVE

    @property
    def needs(self) -> str:
        above, below = (f"{bound:g}".replace("-", "−") for bound in (self.above, self.below))
        if np.isinf(self.above):
            return f"below {below}"
        return f"above {above}" if np.isinf(self.below) else f"between {above} and {below}"


Rule = Callable[[pd.DataFrame, int], Iterator[Part | str]]
"""Yields the parts that it can compute, and for each that it cannot, what the data lacks."""


@dataclass(frozen=True)
class Claim:
    number: int
    statement: str
    rule: str
    test: Rule


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    parts: tuple[Part, ...]
    """Only those that could be tested, the least favourable first."""
    gaps: tuple[str, ...]
    """What the data lacks to test the rest."""

    @property
    def verdict(self) -> str:
        return self.parts[0].verdict if self.parts else UNTESTABLE

    @property
    def label(self) -> str:
        """The verdict to show: it says so if only a part of the claim was found to hold."""
        return f"{HOLDS}, as far as tested" if self.verdict == HOLDS and self.gaps else self.verdict


def _blocks(cells: pd.DataFrame, *including: str) -> Generator[str, None, pd.DataFrame]:
    """The complete blocks. An algorithm that has no place in them is a gap in the test."""
    blocks = complete_blocks(cells, including=including)
    if len(blocks) and (left_out := set(cells["algorithm"]) - set(blocks["algorithm"])):
        yield f"too few blocks hold {' or '.join(sorted(left_out))}"
    return blocks


def _rise_with_error(cells: pd.DataFrame, seed: int) -> Iterator[Part | str]:
    cells = cells[cells.groupby("algorithm")["dataset"].transform("nunique") >= MIN_PROBLEMS]
    problems = sorted(set(cells["dataset"]))
    terms = ("corrected_bias", "root_variance")
    weaker = []
    for _, own in cells.groupby("algorithm"):
        found = Correlations(own, ["rmse", *terms], ALGORITHM, seed, problems)
        if not np.isnan(found.draws("rmse", "rmse")[0]):
            # A term that never varies does not rise.
            weaker.append(np.nan_to_num([found.draws("rmse", term) for term in terms]).min(axis=0))
    if len(weaker) < FEWEST:
        yield f"fewer than {FEWEST} algorithms have errors that vary over {MIN_PROBLEMS} problems"
        return
    most = len(weaker) // 2 + 1
    reached = intervals.estimate(np.sort(weaker, axis=0)[-most], len(problems))
    name = f"correlation with RMSE that both terms reach in {most} of {len(weaker)} algorithms"
    yield Part(name, reached, above=CLEAR)


def _mainly_bias(cells: pd.DataFrame, seed: int) -> Iterator[Part | str]:
    named = ["AIFeynman", "ITEA", "FFX"]
    yield from _absent(cells, named)
    for name, own in cells[cells["algorithm"].isin(named)].groupby("algorithm"):
        share = intervals.median_estimate(own, "corrected_share", seed)
        if not share.problems:
            yield f"{name} has no error to split"
        else:
            yield Part(f"corrected bias share of {name}", share, above=0.5)


def _size_link(
    cells: pd.DataFrame, term: str, seed: int, above: float, below: float, without: str = ""
) -> Iterator[Part | str]:
    blocks = yield from _blocks(cells)
    link = Correlations(blocks, ["size", term], PROBLEM, seed).of("size", term)
    if blocks["algorithm"].nunique() < FEWEST:
        yield f"fewer than {FEWEST} algorithms can be compared{without}"
    elif np.isnan(link.value):
        yield f"size or {_NAMES[term]} never differs{without}"
    else:
        yield Part(f"correlation of size and {_NAMES[term]}{without}", link, above, below)


def _larger_is_less_biased(cells: pd.DataFrame, seed: int) -> Iterator[Part | str]:
    others = cells[cells["algorithm"] != "FFX"]
    without = " without FFX" if len(others) < len(cells) else ""
    return _size_link(others, "bias", seed, -np.inf, -CLEAR, without)


def _no_link_to_variance(cells: pd.DataFrame, seed: int) -> Iterator[Part | str]:
    return _size_link(cells, "root_variance", seed, -CLEAR, CLEAR)


def _two_lead(cells: pd.DataFrame, seed: int) -> Iterator[Part | str]:
    pair = ["Operon", "GP-GOMEA"]
    if absent := _absent(cells, pair):
        yield from absent
        return
    untested = []
    for level in sorted({*published.LEVELS, *cells["target_noise"]}):
        blocks = yield from _blocks(cells[cells["target_noise"] == level], *pair)
        problems = blocks["dataset"].nunique()
        if not set(pair) < set(blocks["algorithm"]) or problems < MIN_PROBLEMS:
            untested.append(f"{level:g}")
            continue
        for column in ("rmse", "root_variance"):
            ranks = rank_draws(blocks, column, seed)
            others = ranks.drop(columns=pair)
            for name in pair:
                lead = intervals.estimate(others.min(axis=1) - ranks[name], problems)
                where = f"in {_NAMES[column]} rank at noise {level:g}"
                yield Part(f"lead of {name} over {others.iloc[0].idxmin()} {where}", lead, above=0)
    if untested:
        levels = " or ".join(untested)
        yield f"there are too few cells to compare them with a third algorithm at noise {levels}"


def _sizes(cells: pd.DataFrame, seed: int) -> Iterator[Part | str]:
    blocks = yield from _blocks(cells[cells["algorithm"].isin(GENETIC)], "Operon")
    if "Operon" in set(blocks["algorithm"]):
        ranks = rank_draws(blocks, "size", seed)
        others = ranks.drop(columns="Operon")
        lead = intervals.estimate(ranks["Operon"] - others.max(axis=1), blocks["dataset"].nunique())
        yield Part(f"excess of Operon over {others.iloc[0].idxmax()} in size rank", lead, above=0)
    else:
        yield "Operon cannot be compared with another genetic programming method"
    blocks = yield from _blocks(cells, "GP-GOMEA")
    compared = set(blocks["algorithm"])
    if "GP-GOMEA" in compared and len(compared) >= FEWEST:
        smaller = (rank_draws(blocks, "size", seed)["GP-GOMEA"] - 1) / (len(compared) - 1)
        share = intervals.estimate(smaller, blocks["dataset"].nunique())
        yield Part(
            "share of the other algorithms that are smaller than GP-GOMEA", share, 0.25, 0.75
        )
    else:
        yield "GP-GOMEA cannot be compared with two other algorithms"


def _deterministic_vary_less(cells: pd.DataFrame, seed: int) -> Iterator[Part | str]:
    yield from _absent(cells, DETERMINISTIC)
    for name in sorted(set(DETERMINISTIC) & set(cells["algorithm"])):
        blocks = yield from _blocks(cells[cells["algorithm"].isin([name, *STOCHASTIC])], name)
        if name not in set(blocks["algorithm"]):
            yield f"{name} cannot be compared with a stochastic algorithm of the paper"
        else:
            above = blocks.groupby(BLOCK)["root_variance"].rank(ascending=False) - 1
            draws = intervals.mean_draws(blocks, above, seed)[name] / (
                blocks["algorithm"].nunique() - 1
            )
            share = intervals.estimate(draws, blocks["dataset"].nunique())
            yield Part(f"share of the stochastic algorithms that vary more than {name}", share, 0.5)


def _absent(cells: pd.DataFrame, algorithms: Sequence[str]) -> list[str]:
    absent = " or ".join(name for name in algorithms if name not in set(cells["algorithm"]))
    return [f"there is no cell of {MIN_RUNS} models for {absent}"] if absent else []


CLAIMS = (
    Claim(
        1,
        "Bias and variance both rise with test error, for most algorithms.",
        "In more than half of the algorithms, the corrected bias and the variance both have a rank "
        f"correlation above {CLEAR} with the RMSE, across problems.",
        _rise_with_error,
    ),
    Claim(
        2,
        "The error of AIFeynman, ITEA and FFX is mainly bias.",
        "For each of them, the corrected bias share of the median cell is above 0.5.",
        _mainly_bias,
    ),
    Claim(
        3,
        "Larger models have smaller bias, except for FFX.",
        f"Within a problem and without FFX, size and bias have a rank correlation below −{CLEAR}.",
        _larger_is_less_biased,
    ),
    Claim(
        4,
        "Size and variance show no clear link.",
        f"Within a problem, their rank correlation is between −{CLEAR} and {CLEAR}.",
        _no_link_to_variance,
    ),
    Claim(
        5,
        "Operon and GP-GOMEA have the lowest error and variance at every noise level.",
        "At each level, each of the two has a lower mean rank than the best other algorithm, by "
        "RMSE and by variance.",
        _two_lead,
    ),
    Claim(
        6,
        "Operon's models are the largest among the genetic programming methods; GP-GOMEA's are "
        "in the middle.",
        "Operon's mean rank by size is above that of every other such method, and on the average "
        "problem between a quarter and three quarters of all others are smaller than GP-GOMEA.",
        _sizes,
    ),
    Claim(
        7,
        "Deterministic algorithms vary less.",
        "AIFeynman and FFX each have a lower variance than over half of the stochastic "
        "algorithms, on the average problem.",
        _deterministic_vary_less,
    ),
)


def verdicts(cells: pd.DataFrame, seed: int, numbers: Sequence[int] = range(1, 8)) -> list[Verdict]:
    """The verdicts on the claims with these numbers. ``cells`` comes from ``relative_errors``.

    The claims are about the paper's algorithms. Where the data has three of them, no other takes
    part, so that adding one's own changes no verdict.
    """
    papers = cells[cells["algorithm"].isin([*DETERMINISTIC, *STOCHASTIC])]
    cells = papers if papers["algorithm"].nunique() >= FEWEST else cells
    return [_judge(claim, cells, seed) for claim in CLAIMS if claim.number in numbers]


def _judge(claim: Claim, cells: pd.DataFrame, seed: int) -> Verdict:
    if cells.empty:
        return Verdict(claim, (), (f"no cell has {MIN_RUNS} models",))
    parts, gaps = [], []
    for found in claim.test(cells, seed):
        if isinstance(found, str):
            gaps.append(found)
        elif found.verdict != UNTESTABLE:
            parts.append(found)
        elif found.estimate.problems < MIN_PROBLEMS:
            gaps.append(f"the {found.statistic} rests on fewer than {MIN_PROBLEMS} problems")
        else:
            gaps.append(f"the {found.statistic} is undefined on too many resamples")

    def favour(part: Part) -> tuple[int, float]:
        margin = min(part.estimate.value - part.above, part.below - part.estimate.value)
        return (FAILS, INCONCLUSIVE, HOLDS).index(part.verdict), margin

    return Verdict(claim, tuple(sorted(parts, key=favour)), tuple(dict.fromkeys(gaps)))


def verdict_table(judged: Sequence[Verdict]) -> pd.DataFrame:
    """A row per claim, with the numbers of its least favourable part."""
    rows: list[tuple[object, ...]] = []
    for one in judged:
        worst = [(part.statistic, part.needs, *part.estimate) for part in one.parts]
        about = one.claim.number, one.claim.statement, one.label, one.claim.rule
        rows.append((*about, "; ".join(one.gaps), *(worst[0] if worst else ("", "", *Estimate()))))
    keys = "claim", "statement", "verdict", "rule", "untested", "statistic", "needs"
    return intervals.estimate_table(rows, *keys)


def part_table(judged: Sequence[Verdict]) -> pd.DataFrame:
    """A row per tested part of each claim."""
    rows: list[tuple[object, ...]] = [
        (one.claim.number, part.statistic, part.needs, part.verdict, *part.estimate)
        for one in judged
        for part in one.parts
    ]
    return intervals.estimate_table(rows, "claim", "statistic", "needs", "verdict")


def rechecked_verdicts(
    study_cells: pd.DataFrame, seed: int, numbers: Sequence[int] = range(1, 8)
) -> pd.DataFrame:
    """Each claim's verdict as measured, and with one choice of the study changed at a time."""
    raw = relative_errors(study_cells)
    versions = {
        "as measured": raw,
        "errors clipped": relative_errors(study_cells, "clipped"),
        "other points": relative_errors(study_cells, "resampled"),
        "node count": raw.assign(size=raw["nodes"]),
    }
    table = {
        name: [one.label for one in verdicts(cells, seed, numbers)]
        for name, cells in versions.items()
    }
    return pd.DataFrame({"claim": sorted(numbers)} | table)
