import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from biasvar.srbench import load_problems, load_study
from biasvar.srbench.loading import study_of as measured
from biasvar.srbench.questions import searches, similarity

PROBLEMS = list(load_problems().values())[:12]
SIZES = st.lists(st.integers(1, 4), min_size=2, max_size=5).filter(lambda n: max(n) > 1)


@pytest.mark.parametrize("sizes", [[4] * 5, [1, 2, 7], [2, 2]])
def test_both_parts_are_unbiased(sizes):
    rng, sets = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    data = rng.normal(0, 1, (len(sizes), 200_000))[sets]
    parts = searches.split_variance(5 + data + rng.normal(0, 2, data.shape), sets)
    assert parts == pytest.approx((4, 1), abs=0.04)


@given(st.integers(2, 5), st.integers(2, 5), st.integers(0, 99))
def test_the_parts_give_scipys_f_statistic(sets, each, seed):
    values = np.random.default_rng(seed).normal(size=(sets, each))
    parts = searches.split_variance(values.reshape(-1, 1), np.repeat(range(sets), each))
    assert 1 + each * parts.data / parts.search == pytest.approx(stats.f_oneway(*values).statistic)


@given(SIZES, st.integers(0, 99))
def test_identical_searches_have_a_search_part_of_exactly_zero(sizes, seed):
    rng = np.random.default_rng(seed)
    sets = rng.permutation(np.repeat(range(len(sizes)), sizes))
    assert searches.split_variance(rng.normal(size=(len(sizes), 9))[sets], sets).search == 0


@pytest.mark.parametrize("sets", [[0, 0, 0], [0, 1, 2]])
def test_a_design_without_both_kinds_of_repeat_is_refused(sets):
    with pytest.raises(ValueError, match="two training sets, and two searches"):
        searches.split_variance(np.ones((3, 2)), sets)


def study_of(tmp_path, **terms):
    """Models that add ``term(set, search)`` to the truth."""
    rows = [
        (name, p.name, 0.1, s, k, f"{p.formula} + {term(s, k, p.variables[0])}", "plain")
        for name, term in terms.items()
        for p in PROBLEMS
        for s in range(4)
        for k in range(4)
    ]
    columns = ["algorithm", "dataset", "target_noise", "random_state", "search_seed"]
    table = pd.DataFrame(rows, columns=[*columns, "symbolic_model", "dialect"])
    table.to_csv(tmp_path / "runs.csv", index=False)
    return load_study(tmp_path / "runs.csv", points=200)


def test_known_causes_get_their_shares_and_gains(tmp_path):
    study = study_of(tmp_path, FFX=lambda s, k, x: (-1) ** s, dice=lambda s, k, x: (-1) ** k)
    experiments = searches.variance_parts(study)
    medians = searches.median_parts(experiments, 0)
    assert experiments.loc[experiments["algorithm"] == "FFX", "search"].eq(0).all()
    value = medians.set_index(["measure", "algorithm"])["value"]
    assert value["share", "FFX"] == 0 < 1 <= value["share", "dice"]
    assert list(value["over_searches"][["FFX", "dice"]]) == pytest.approx([1, 0], abs=1e-9)
    assert value["over_sets", "FFX"] == pytest.approx(0, abs=1e-9)


def test_searches_on_one_training_set_borrow_the_other_sets_of_the_source(tmp_path):
    study_of(tmp_path, mine=lambda s, k, x: 10 * s + k, other=lambda s, k, x: s)
    runs = pd.read_csv(tmp_path / "runs.csv")
    runs.query("algorithm == 'mine' and random_state == 0").to_csv(tmp_path / "searches.csv")
    runs.query("search_seed == 0").to_csv(tmp_path / "source.csv")
    study = measured(
        searches.runs_to_split(tmp_path / "searches.csv", tmp_path / "source.csv"), 200, 0
    )
    experiments = searches.variance_parts(study)
    assert set(experiments[["algorithm", "n_sets", "n_models"]].itertuples(index=False)) == {
        ("mine", 4, 7)
    }
    expected = searches.split_variance(np.c_[[0, 1, 2, 3, 10, 20, 30]], [0, 0, 0, 0, 1, 2, 3])
    assert list(experiments["share"]) == pytest.approx([expected.search / sum(expected)] * 12)


def test_error_curves_are_grouped_by_training_set(tmp_path):
    study = study_of(tmp_path, mine=lambda s, k, x: 10 * s + k)
    experiment = searches.variance_parts(study).head(1)
    errors = searches.error_curves(study, experiment, 0).query("random_state == '2'")
    problem = load_problems()[experiment["dataset"].iloc[0]]
    offsets = errors.groupby("search_seed")["error"].mean()
    assert list(offsets * problem.truth(problem.sample(1000, 0)).std()) == pytest.approx(
        [20, 21, 22, 23]
    )


def test_likeness_follows_a_planted_link(tmp_path):
    def growing(s, k, x):
        return "+".join(f"{'sin(' * n}{x}{')' * n}*1e-9 + 1" for n in range(1, s + 2))

    study = study_of(tmp_path, growing=growing, constant=lambda s, k, x: s + 1)
    pairs = similarity.pair_distances(study, searches.variance_parts(study), 12, 120, 0)
    assert (pairs["first"] // 4 != pairs["second"] // 4).all()
    summary = similarity.mean_correlations(pairs, 0).set_index("algorithm")
    assert summary.loc["constant", "same_shape"] == 1
    assert np.isnan(summary.loc["constant", "value"])
    assert summary.loc["growing", "low"] > 0.7
    small = similarity.pair_distances(study, searches.variance_parts(study).head(1), 4, 1, 0)
    assert small["look"].isna().all()


def test_two_constants_are_no_example_of_looking_alike():
    pairs = pd.DataFrame(
        {"longest": 9, "smallest": [1, 7, 7], "look": [0, 0.1, 0.9], "behaviour": [3, 2, 1]}
    )
    found = similarity.contrary_pairs(pairs, longest=30)
    assert {kind: pair.name for kind, pair in found.items()} == {
        "looks alike": 1,
        "predicts alike": 2,
    }
