import numpy as np
import pandas as pd
import pytest

from biasvar.srbench import load_problems, protocol

PROBLEMS = load_problems()
COULOMB = PROBLEMS["feynman_I_12_2"]


def test_all_116_are_finite_and_vary_on_their_ranges():
    assert len(PROBLEMS) == 116
    for problem in PROBLEMS.values():
        X = problem.sample(500, seed=1)
        assert np.all((problem.low <= X) & (problem.high >= X))
        assert 0 < problem.truth(X).std() < np.inf


def test_coulombs_law():
    assert COULOMB.variables == ("q1", "q2", "epsilon", "r")
    assert COULOMB.truth([[2, 3, 1, 2]])[0] == pytest.approx(6 / (16 * np.pi))


def test_every_formula_and_range_matches_pmlbs_rows(reference):
    rows = pd.read_csv(reference / "pmlb_rows.csv").groupby("problem")
    names = PROBLEMS.keys() & rows.groups.keys()
    assert len(names) >= 114
    for name in names:
        problem, group = PROBLEMS[name], rows.get_group(name)
        X = np.array([row.split() for row in group["x"]], dtype=float)
        assert np.all((problem.low <= X) & (problem.high >= X))
        np.testing.assert_allclose(problem.truth(X), group["target"], rtol=1e-4, atol=2e-5)


def test_noise_is_relative_to_the_rms_and_spares_the_test_set():
    problem = PROBLEMS["feynman_II_11_28"]  # its RMS is five times its deviation
    data = protocol.draw(problem, noise=0.1, seed=0, rows=20_000)
    clean = problem.truth(data.X_train)
    assert np.std(data.y_train - clean) == pytest.approx(0.1 * np.sqrt(np.mean(clean**2)), rel=0.02)
    np.testing.assert_array_equal(data.y_test, problem.truth(data.X_test))


def test_no_two_samples_share_their_rows():
    splits = [protocol.draw(COULOMB, 0, seed, 20) for seed in range(8)]
    firsts = [X[0, 0] for split in splits for X in (split.X_train, split.X_test)]
    firsts += [COULOMB.sample(1, seed)[0, 0] for seed in range(8)]
    assert len(set(firsts)) == len(firsts)
