import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasvar.symbolic import parse
from biasvar.symbolic._constants import rounding
from biasvar.training.methods._scaling import unrounded

X = np.random.default_rng(0).uniform(1, 5, (50, 2))
F = np.sin(X[:, 0]) * np.sqrt(X[:, 1] * 2.125)
TEXT = "((sin(x0)*sqrt((x1*-2.125000))))"


def scaling(text):
    return [float(part) for part in re.fullmatch(r"(.*?\d)\+(.*?)\*\(.*", text).groups()]


@given(st.floats(-100, 100), st.floats(-100, 100))
def test_the_dropped_digits_come_back_and_the_formula_stays(a, b):
    text = unrounded(f"{a:f}+{b:f}*{TEXT}", X, a + b * F)
    assert text.endswith(f"*{TEXT}")
    assert scaling(text) == pytest.approx([a, b], abs=1e-12)


def test_a_slope_that_prints_as_zero_is_read_back_and_counts_as_exact():
    text = unrounded(f"0.000000+-0.000000*{TEXT}", X, 2e-9 - 3e-8 * F)
    model = parse(text, ["a", "b"], "GP-GOMEA")
    np.testing.assert_allclose(model.predict(X), 2e-9 - 3e-8 * F, rtol=1e-10)
    assert max(rounding(model).values()) < 1e-20


@pytest.mark.parametrize(
    ("printed", "predictions"),
    [
        (f"1.000000+2.000000*{TEXT}", 1 + 2.000002 * F),
        (f"1.000000+2.000000*{TEXT}", 1 + 2 * np.cos(X[:, 0])),
        (f"1.000000+2.000000*{TEXT}", np.where(F > 0, np.inf, 1)),
        ("3.000000+0.000000*((x0-x0))", np.full(50, 3.0)),
        (f"-nan+-nan*{TEXT}", np.full(50, np.nan)),
        ("(x0*x1)", X.prod(axis=1)),
    ],
    ids=["other slope", "other formula", "overflow", "constant", "undefined", "not scaled"],
)
def test_digits_that_the_predictions_do_not_confirm_are_left_alone(printed, predictions):
    assert unrounded(printed, X, predictions) == printed
