import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasvar.srbench.findings import errors, wording


@pytest.mark.parametrize(
    ("share", "decimals", "shown"),
    [
        (1, 0, "100%"),
        (0, 0, "0%"),
        (0.994, 0, "99%"),
        (199 / 200, 0, "over 99%"),
        (1 / 200, 0, "under 1%"),
        (18_545 / 18_549, 1, "over 99.9%"),
        (0.9987, 1, "99.9%"),
    ],
)
def test_a_portion_is_rounded_but_not_to_all_or_none(share, decimals, shown):
    assert wording.portion(share, decimals) == shown


@given(st.integers(0, 3), st.integers(1, 40_000), st.integers(0, 1), st.booleans())
def test_a_portion_reads_as_all_or_none_only_if_it_is(few, rest, decimals, flip):
    part = rest if flip else few
    shown = wording.portion(part / (few + rest), decimals)
    assert (shown in ("100%", "100.0%", "0%", "0.0%")) == (few == 0)


def test_noise_levels_with_the_same_finding_share_a_sentence():
    both = pd.DataFrame(
        {
            "target_noise": [0, 0, 0.01, 0.01, 0.1, 0.1],
            "algorithm": ["A", "B"] * 3,
            "place": [1, 2, 2, 1, 1, 2],
            "published_place": [1, 2] * 3,
            "problems": 20,
        }
    )
    assert errors.beside_published(both) == (
        "At noise 0 and 0.1, the 2 shared algorithms are in SRBench's order. At noise 0.01, the 2 "
        "shared algorithms differ from SRBench's order, and most of all A (place 2 here, 1 there) "
        "and B (place 1 here, 2 there)."
    )
