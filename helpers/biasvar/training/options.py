"""The text of ``biasvar train``'s options, as a campaign."""

import difflib
import fnmatch
import math
import re
from collections.abc import Sequence

from biasvar.srbench import catalogue
from biasvar.training import algorithms
from biasvar.training.campaign import MAX_RUNS, Campaign


def campaign(
    names: Sequence[str],
    problems: Sequence[str],
    noise: Sequence[str],
    seeds: str,
    search_seeds: str,
    rows: int,
    budget: str,
    timeout: float | None,
) -> Campaign:
    budget = _budget(budget)
    if timeout is None:
        # SRBench stops its searches after eight hours.
        factor = {"small": 1, "srbench": 54}.get(budget) or max(1, float(budget))
        timeout = max(600 * factor, 0.5 * rows)
    return Campaign(
        algorithms=list(dict.fromkeys(map(algorithms.resolve, _items(names, "--algorithm")))),
        problems=_problems(_items(problems, "--problem")),
        noise_levels=list(dict.fromkeys(map(_noise, _items(noise, "--noise")))),
        seeds=_seeds(seeds, "--seeds"),
        search_seeds=_seeds(search_seeds, "--search-seeds"),
        rows=rows,
        budget=budget,
        timeout=timeout,
    )


def _items(values: Sequence[str], option: str) -> list[str]:
    items = [item.strip() for value in values for item in value.split(",") if item.strip()]
    if not items:
        raise ValueError(f"{option} is empty")
    return items


def _problems(patterns: list[str]) -> list[str]:
    known = catalogue.names()
    chosen = []
    for pattern in patterns:
        matches = [name for name in known if fnmatch.fnmatchcase(name.lower(), pattern.lower())]
        if not matches:
            nearest = difflib.get_close_matches(pattern, known, n=1, cutoff=0)[0]
            raise ValueError(f"no problem matches {pattern!r}; the nearest is {nearest}")
        chosen += matches
    return list(dict.fromkeys(chosen))


def _noise(text: str) -> float:
    try:
        return float(text) + 0.0
    except ValueError:
        raise ValueError(f"--noise takes numbers such as 0.01, not {text!r}") from None


def _seeds(text: str, option: str) -> list[int]:
    seeds: list[int] = []
    for item in _items([text], option):
        match = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", item)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not 0 < len(span) <= MAX_RUNS:
            raise ValueError(f"{option} takes seeds and ranges such as 0-4,7, not {item!r}")
        seeds += span
    return list(dict.fromkeys(seeds))


def _budget(text: str) -> str:
    if text.lower() in ("small", "srbench"):
        return text.lower()
    try:
        factor = float(text)
    except ValueError:
        factor = math.nan
    if not 0 < factor < math.inf:
        raise ValueError(f"--budget is small, srbench or a multiple of small, not {text!r}")
    return "small" if factor == 1 else f"{factor:g}"
