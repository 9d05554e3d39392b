"""The seven claims of Kammerer, Kronberger and Winkler (2024), each judged by a stated rule.

A rule has parts, and a part asks whether a statistic lies in a range. See docs/study.md.
"""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from biasvar.srbench import algorithms
from biasvar.srbench.questions import published
from biasvar.srbench.stats import intervals
from biasvar.srbench.stats.correlations import ALGORITHM, FEWEST, PROBLEM, Correlations
from biasvar.srbench.stats.intervals import MIN_PROBLEMS
from biasvar.srbench.stats.measures import BLOCK, MIN_RUNS, complete_blocks, relative_errors
from biasvar.srbench.stats.ranks import rank_draws
from biasvar.uncertainty import Interval

HOLDS, FAILS, INCONCLUSIVE, UNTESTABLE = "holds", "does not hold", "inconclusive", "not testable"

CLEAR = 0.2
"""A rank correlation beyond this, of either sign, is a clear link."""
GENETIC = algorithms.papers(algorithms.GENETIC)
DETERMINISTIC = tuple(sorted(algorithms.papers(algorithms.DETERMINISTIC)))
STOCHASTIC = algorithms.papers(algorithms.GENETIC, algorithms.NEURAL)
_NAMES = {"rmse": "RMSE", "rms_bias": "bias", "root_variance": "variance"}


@dataclass(frozen=True)
class Part:
    """A statistic, and the range in which the claim puts it."""

    statistic: str
    interval: Interval
    problems: int
    above: float = -np.inf
    below: float = np.inf

    @property
    def verdict(self) -> str:
        _, low, high = self.interval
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


def _blocks(measures: pd.DataFrame, *including: str) -> Generator[str, None, pd.DataFrame]:
    """The complete blocks. An algorithm that has no place in them is a gap in the test."""
    blocks = complete_blocks(measures, including=including)
    if len(blocks) and (left_out := set(measures["algorithm"]) - set(blocks["algorithm"])):
        yield f"there are too few runs to include {' or '.join(sorted(left_out))}"
    return blocks


def _rise_with_error(measures: pd.DataFrame, seed: int) -> Iterator[Part | str]:
    measures = measures[
        measures.groupby("algorithm")["dataset"].transform("nunique") >= MIN_PROBLEMS
    ]
    problems = sorted(set(measures["dataset"]))
    terms = ("corrected_rms_bias", "root_variance")
    weaker = []
    for _, own in measures.groupby("algorithm"):
        found = Correlations(own, ["rmse", *terms], ALGORITHM, seed, problems)
        if not np.isnan(found.draws("rmse", "rmse")[0]):
            # A term that never varies does not rise.
            weaker.append(np.nan_to_num([found.draws("rmse", term) for term in terms]).min(axis=0))
    if len(weaker) < FEWEST:
        yield f"fewer than {FEWEST} algorithms have errors that vary over {MIN_PROBLEMS} problems"
        return
    most = len(weaker) // 2 + 1
    reached = intervals.from_draws(np.sort(weaker, axis=0)[-most], len(problems))
    name = f"correlation with RMSE that both terms reach in {most} of {len(weaker)} algorithms"
    yield Part(name, reached, len(problems), above=CLEAR)


def _mainly_bias(measures: pd.DataFrame, seed: int) -> Iterator[Part | str]:
    named = ["AIFeynman", "ITEA", "FFX"]
    yield from _absent(measures, named)
    for name, own in measures[measures["algorithm"].isin(named)].groupby("algorithm"):
        share, problems = intervals.median(own, "corrected_share", seed)
        if not problems:
            yield f"{name} has no error to split"
        else:
            yield Part(f"corrected bias share of {name}", share, problems, above=0.5)


def _size_link(
    measures: pd.DataFrame, term: str, seed: int, above: float, below: float, without: str = ""
) -> Iterator[Part | str]:
    blocks = yield from _blocks(measures)
    found = Correlations(blocks, ["size", term], PROBLEM, seed)
    link = found.of("size", term)
    if blocks["algorithm"].nunique() < FEWEST:
        yield f"fewer than {FEWEST} algorithms can be compared{without}"
    elif np.isnan(link.value):
        yield f"size or {_NAMES[term]} never differs{without}"
    else:
        name = f"correlation of size and {_NAMES[term]}{without}"
        yield Part(name, link, found.problems, above, below)


def _larger_is_less_biased(measures: pd.DataFrame, seed: int) -> Iterator[Part | str]:
    others = measures[measures["algorithm"] != "FFX"]
    without = " without FFX" if len(others) < len(measures) else ""
    return _size_link(others, "rms_bias", seed, -np.inf, -CLEAR, without)


def _no_link_to_variance(measures: pd.DataFrame, seed: int) -> Iterator[Part | str]:
    return _size_link(measures, "root_variance", seed, -CLEAR, CLEAR)


def _two_lead(measures: pd.DataFrame, seed: int) -> Iterator[Part | str]:
    pair = ["Operon", "GP-GOMEA"]
    if absent := _absent(measures, pair):
        yield from absent
        return
    untested = []
    for level in sorted({*published.LEVELS, *measures["target_noise"]}):
        blocks = yield from _blocks(measures[measures["target_noise"] == level], *pair)
        problems = blocks["dataset"].nunique()
        if not set(pair) < set(blocks["algorithm"]) or problems < MIN_PROBLEMS:
            untested.append(f"{level:g}")
            continue
        for column in ("rmse", "root_variance"):
            ranks = rank_draws(blocks, column, seed)
            others = ranks.drop(columns=pair)
            for name in pair:
                lead = intervals.from_draws(others.min(axis=1) - ranks[name], problems)
                where = f"in {_NAMES[column]} rank at noise {level:g}"
                statistic = f"margin of {name} over {others.iloc[0].idxmin()} {where}"
                yield Part(statistic, lead, problems, above=0)
    if untested:
        yield f"there are too few runs to compare at noise {', '.join(untested)}"


def _sizes(measures: pd.DataFrame, seed: int) -> Iterator[Part | str]:
    blocks = yield from _blocks(measures[measures["algorithm"].isin(GENETIC)], "Operon")
    if "Operon" in set(blocks["algorithm"]):
        ranks = rank_draws(blocks, "size", seed)
        others = ranks.drop(columns="Operon")
        problems = blocks["dataset"].nunique()
        excess = intervals.from_draws(ranks["Operon"] - others.max(axis=1), problems)
        statistic = f"excess of Operon over {others.iloc[0].idxmax()} in size rank"
        yield Part(statistic, excess, problems, above=0)
    else:
        yield "Operon cannot be compared with another genetic programming method"
    blocks = yield from _blocks(measures, "GP-GOMEA")
    compared = set(blocks["algorithm"])
    if "GP-GOMEA" in compared and len(compared) >= FEWEST:
        smaller = (rank_draws(blocks, "size", seed)["GP-GOMEA"] - 1) / (len(compared) - 1)
        problems = blocks["dataset"].nunique()
        statistic = "share of the other algorithms that are smaller than GP-GOMEA"
        yield Part(statistic, intervals.from_draws(smaller, problems), problems, 0.25, 0.75)
    else:
        yield "GP-GOMEA cannot be compared with two other algorithms"


def _deterministic_vary_less(measures: pd.DataFrame, seed: int) -> Iterator[Part | str]:
    yield from _absent(measures, DETERMINISTIC)
    for name in sorted(set(DETERMINISTIC) & set(measures["algorithm"])):
        blocks = yield from _blocks(measures[measures["algorithm"].isin([name, *STOCHASTIC])], name)
        if name not in set(blocks["algorithm"]):
            yield f"{name} cannot be compared with a stochastic algorithm of the paper"
        else:
            above = blocks.groupby(BLOCK)["root_variance"].rank(ascending=False) - 1
            rivals, problems = blocks["algorithm"].nunique() - 1, blocks["dataset"].nunique()
            draws = intervals.mean_draws(blocks, above, seed)[name] / rivals
            statistic = f"share of the stochastic algorithms that vary more than {name}"
            yield Part(statistic, intervals.from_draws(draws, problems), problems, above=0.5)


def _absent(measures: pd.DataFrame, names: Sequence[str]) -> list[str]:
    absent = " or ".join(name for name in names if name not in set(measures["algorithm"]))
    return [f"there are too few runs of {absent}"] if absent else []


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


def verdicts(
    measures: pd.DataFrame, seed: int, numbers: Sequence[int] = range(1, 8)
) -> list[Verdict]:
    """The verdicts on the claims with these numbers. ``measures`` comes from ``relative_errors``.

    The claims are about the paper's algorithms. Where the data has three of them, no other takes
    part, so that adding one's own changes no verdict. AIFeynman's first stage never does.
    """
    measures = measures[~measures["algorithm"].str.startswith(algorithms.NO_NETWORK)]
    papers = papers_alone(measures)
    measures = papers if len(papers) else measures
    return [_judge(claim, measures, seed) for claim in CLAIMS if claim.number in numbers]


def papers_alone(measures: pd.DataFrame) -> pd.DataFrame:
    """The rows of the paper's algorithms, or none if those are too few to compare."""
    papers = measures[measures["algorithm"].isin(algorithms.PAPERS)]
    return papers if papers["algorithm"].nunique() >= FEWEST else papers.iloc[:0]


def _judge(claim: Claim, measures: pd.DataFrame, seed: int) -> Verdict:
    if measures.empty:
        return Verdict(claim, (), (f"no cell has {MIN_RUNS} models",))
    parts, gaps = [], []
    for found in claim.test(measures, seed):
        if isinstance(found, str):
            gaps.append(found)
        elif found.verdict != UNTESTABLE:
            parts.append(found)
        elif found.problems < MIN_PROBLEMS:
            gaps.append(f"the {found.statistic} rests on fewer than {MIN_PROBLEMS} problems")
        else:
            gaps.append(f"the {found.statistic} is undefined on too many resamples")

    def favour(part: Part) -> tuple[int, float]:
        margin = min(part.interval.value - part.above, part.below - part.interval.value)
        return (FAILS, INCONCLUSIVE, HOLDS).index(part.verdict), margin

    return Verdict(claim, tuple(sorted(parts, key=favour)), tuple(dict.fromkeys(gaps)))


def verdict_table(judged: Sequence[Verdict]) -> pd.DataFrame:
    """A row per claim, with the numbers of its least favourable part."""
    rows: list[tuple[object, ...]] = []
    for one in judged:
        worst: tuple[object, ...] = ("", "", intervals.UNKNOWN, 0)
        if one.parts:
            part = one.parts[0]
            worst = part.statistic, part.needs, part.interval, part.problems
        about = one.claim.number, one.claim.statement, one.label, one.claim.rule
        rows.append((*about, "; ".join(one.gaps), *worst))
    keys = "claim", "statement", "verdict", "rule", "untested", "statistic", "needs"
    return intervals.table(rows, *keys)


def part_table(judged: Sequence[Verdict]) -> pd.DataFrame:
    """A row per tested part of each claim."""
    rows: list[tuple[object, ...]] = [
        (one.claim.number, part.statistic, part.needs, part.verdict, part.interval, part.problems)
        for one in judged
        for part in one.parts
    ]
    return intervals.table(rows, "claim", "statistic", "needs", "verdict")


def rechecked_verdicts(
    cells: pd.DataFrame, seed: int, numbers: Sequence[int] = range(1, 8)
) -> pd.DataFrame:
    """Each claim's verdict as measured, and with one choice of the study changed at a time."""
    raw = relative_errors(cells)
    versions = {
        "as measured": raw,
        "errors clipped": relative_errors(cells, "clipped"),
        "other points": relative_errors(cells, "resampled"),
        "node count": raw.assign(size=raw["nodes"]),
    }
    table = {
        name: [one.label for one in verdicts(measures, seed, numbers)]
        for name, measures in versions.items()
    }
    return pd.DataFrame({"claim": sorted(numbers)} | table)


def unsteady(rechecked: pd.DataFrame) -> "pd.Series[str]":
    """From ``rechecked_verdicts``, by claim: the changes that give it another verdict."""
    verdicts = rechecked.set_index("claim")
    differs = verdicts.ne(verdicts["as measured"], axis=0)
    return differs.apply(lambda row: ", ".join(row.index[row]), axis=1)


def side_by_side(evidence: Mapping[str, pd.DataFrame], seed: int) -> pd.DataFrame:
    """A row per claim, and a column of verdicts for each named table of measures."""
    rows = [(claim.number, claim.statement) for claim in CLAIMS]
    table = pd.DataFrame(rows, columns=["claim", "statement"])
    for name, measures in evidence.items():
        table[name] = [one.label for one in verdicts(measures, seed)]
    return table
