"""Notebook copies of release 019e8ad word their results in the package, and get the corrections."""

import pandas as pd
import pytest
from biasvar.srbench.findings import errors, harder, verdicts

from biasvar.srbench import claims
from biasvar.srbench.stats import measures, ranks


def test_the_tally_keeps_as_far_as_tested(cells_of):
    recipes = {"Operon": (0.01, 0.01, 90), "GP-GOMEA": (0.01, 0.01, 30), "ITEA": (0.3, 0.05, 9)}
    judged = claims.judge(measures.measure(cells_of(recipes)), 0, [2, 5, 6])
    assert verdicts.tally(judged) == (
        "On this data, claim 6 holds; claims 2 and 5 hold, as far as tested."
    )


def test_only_a_lead_that_could_be_chance_is_called_so(cells_of):
    recipes = {"a": (0.1, 0.1, 9), "b": (0.1, 0.1, 9), "c": (0.9, 0.9, 9)}
    said = errors.leaders(ranks.overall_ranks(measures.measure(cells_of(recipes)), 0))
    assert "could be chance" in said
    assert "over c" not in said


@pytest.mark.parametrize(("high", "expected"), [(-0.01, "is clear"), (0.01, "could be chance")])
def test_a_baseline_is_compared_by_the_paired_gap(high, expected):
    rows = {"algorithm": ["mine", "tree"], "symbolic": [True, False], "error": [0.1, 0.2]}
    terms = pd.DataFrame(rows | {"dataset": "x", "gap_low": [-0.2, 0], "gap_high": [high, 0]})
    assert harder.leaders(terms)[0].endswith(f"the difference {expected}.")


def test_the_coverage_names_an_algorithm_that_is_not_ranked(cells_of):
    cells = [cells_of(dict.fromkeys("abc", (0.1, 0.1, 9))), cells_of({"z": (1, 1, 9)}, problems=10)]
    (row,) = measures.coverage(pd.concat(cells)).to_dict("records")
    assert (row["complete blocks"], row["not ranked"]) == (40, "z")
