import numpy as np
import pandas as pd
import pytest
from scipy import stats

from biasvar.srbench import load_problems, published
from biasvar.srbench.findings import errors, sizes, wording
from biasvar.srbench.stats import checks, correlations, intervals, ranks, shares
from biasvar.srbench.stats.correlations import ALGORITHM, BETWEEN, PROBLEM, Correlations
from biasvar.srbench.stats.measures import complete, coverage, fullest_level, measure

CLOSE_RACE = {name: (0.1 + 0.005 * i, 0.1, 20 + i) for i, name in enumerate("abcde")}


def wide(cells, column):
    return cells.pivot(index=["dataset", "target_noise"], columns="algorithm", values=column)


def test_intervals_agree_with_scipys_bootstrap(cells_of):
    cells = measure(cells_of(CLOSE_RACE, problems=80))
    values = wide(cells, "rmse")
    for table, sample, statistic in (
        (ranks.medians(cells, 0), values["a"], np.median),
        (ranks.mean_ranks(cells, 0), values.rank(axis=1)["a"], np.mean),
    ):
        ours = table.query("measure == 'rmse' and algorithm == 'a'").iloc[0]
        theirs = stats.bootstrap([sample], statistic, method="percentile", rng=1)
        low, high = theirs.confidence_interval
        assert ours["value"] == pytest.approx(statistic(sample))
        assert [ours["low"], ours["high"]] == pytest.approx([low, high], abs=0.1 * (high - low))


def test_repeating_a_problem_at_more_levels_does_not_narrow_an_interval(cells_of):
    once = measure(cells_of(CLOSE_RACE))
    thrice = pd.concat([once.assign(target_noise=level) for level in (0, 1, 2)], ignore_index=True)
    for statistic in (ranks.overall_ranks, correlations.size_correlations):
        pd.testing.assert_frame_equal(statistic(once, 0), statistic(thrice, 0))


def test_a_median_skips_missing_cells(cells_of):
    cells = measure(cells_of({"a": (0.1, 0.1, 9)}, levels=(0, 1, 2))).sample(70, random_state=0)
    assert intervals.median(cells, "rmse", 0).value == pytest.approx(cells["rmse"].median())


def test_errors_at_round_off_tie(cells_of):
    cells = measure(cells_of({"a": (1e-12, 0, 5), "b": (1e-8, 1e-9, 5), "c": (1e-3, 0, 5)}))
    table = ranks.overall_ranks(cells, 0, ["rmse", "root_variance"])
    assert list(table["value"]) == [1.5, 1.5, 3, 2, 2, 2]
    assert list(shares.beyond_chance(cells)["exact"]) == [40, 40, 0]
    assert "a and b, at 1.5" in errors.leaders(ranks.overall_ranks(cells, 0))


def test_blocks_with_a_missing_or_short_cell_are_not_ranked(cells_of):
    cells = cells_of(CLOSE_RACE, problems=20).drop(index=0)
    cells.loc[6, "n_models"] = 4
    assert set(ranks.mean_ranks(measure(cells), 0)["problems"]) == {18}
    row = coverage(cells).iloc[0]
    assert (row["short cells"], row["algorithms ranked"], row["complete blocks"]) == (1, 5, 18)


def test_a_sparse_algorithm_or_level_does_not_empty_the_blocks(cells_of):
    sparse = cells_of({"z": (0.1, 0.1, 9)}, problems=3, levels=(0.1, 0.5))
    cells = pd.concat([cells_of(CLOSE_RACE, problems=20), sparse], ignore_index=True)
    assert wide(complete(measure(cells)), "rmse").shape == (20, 5)
    assert list(coverage(cells)["not ranked"]) == ["z", "z"]
    assert fullest_level(cells) == 0.1
    medians = ranks.medians(measure(cells), 0).query("algorithm == 'z'")
    assert medians["value"].notna().all()
    assert medians["low"].isna().all()


def test_friedman_and_the_critical_difference_match_the_textbook(cells_of):
    cells = measure(cells_of(CLOSE_RACE, problems=60))
    (found,) = ranks.compare(cells, ["bias"])
    mean_ranks = wide(cells, "bias").rank(axis=1).mean()
    chi2 = 12 * 60 / (5 * 6) * ((mean_ranks**2).sum() - 5 * 36 / 4)
    assert found.p == pytest.approx(stats.chi2.sf(chi2, 4))
    assert found.concordance == pytest.approx(chi2 / (60 * 4))
    # Demšar (2006) gives q = 2.728 for five algorithms.
    assert found.critical_difference == pytest.approx(2.728 * np.sqrt(5 * 6 / (6 * 60)), rel=1e-3)
    pairs = ranks.pair_table([found])
    apart = pairs["gap"] > found.critical_difference
    assert apart.equals(pairs["p"] < 0.05)
    assert 0 < apart.sum() == ranks.friedman_table([found])["pairs_apart"][0] < 10


def test_two_algorithms_get_the_sign_test_and_ties_get_none(cells_of):
    cells = measure(cells_of({"a": (0.1, 0, 5), "b": (0.9, 0, 5)}, problems=12))
    rmse, variance = ranks.compare(cells, ["rmse", "root_variance"])
    assert (rmse.p, rmse.concordance) == pytest.approx((2 / 2**12, 1))
    assert (variance.p, variance.concordance) == (1, 0)


def test_the_pareto_front(cells_of):
    recipes = {"small": (0.9, 0, 5), "good": (0.1, 0, 80), "neither": (0.3, 0, 200)}
    cells = cells_of(recipes)
    cells.loc[cells["algorithm"] == "neither", "node_count"] = 20
    front = ranks.pareto(measure(cells), 0)
    assert list(front.loc[~front["on_front"], ["count", "algorithm"]].itertuples(False)) == [
        ("size", "neither")
    ]
    assert list(front["stability"]) == list(front["on_front"].astype(float))


def test_the_corrected_share_finds_the_true_one(cells_of):
    cells = measure(cells_of({"none": (0, 0.1, 9), "most": (0.2, 0.1, 9)}, problems=100, models=5))
    found = shares.bias_shares(cells, 0).set_index(["algorithm", "measure"])["value"]
    assert found["none"].to_dict() == pytest.approx(
        {"share": 0.2, "null_share": 0.2, "corrected_share": 0}, abs=0.02
    )
    assert found["most", "corrected_share"] == pytest.approx(0.8, abs=0.02)
    said = errors.bias_or_variance(shares.bias_shares(cells, 0))
    assert "mainly bias for most. The error is mainly variance for none." in said


def test_without_any_bias_the_two_terms_still_correlate_like_the_null(cells_of):
    cells = measure(cells_of({"a": lambda hardness, _: (0, 100**-hardness, 9)}, problems=100))
    found = correlations.term_correlations(cells, 0).set_index(["x", "y"])
    assert found.loc[("bias", "root_variance"), "value"] > 0.98
    assert found.loc[("null_bias", "null_root_variance"), "value"] > 0.98
    assert wording.sign(found.loc[("rmse", "corrected_bias")]) != 1


def test_the_effect_of_noise_is_paired_by_problem(cells_of):
    def overfits(hardness, level):
        return 100**-hardness, 10 * level * 100**-hardness, 9

    cells = measure(cells_of({"a": overfits}, levels=(0.01, 0.1)))
    cells = cells[(cells["target_noise"] == 0.01) | (cells["rmse"] > cells["rmse"].median())]
    effect = shares.noise_effect(cells, 0)
    assert effect.set_index("measure")["value"]["root_variance"] == pytest.approx(10, rel=0.1)
    assert "towards variance for a" in errors.noise(effect)
    assert shares.noise_trend(cells, 0)["problems"].nunique() == 1


def test_each_unit_agrees_with_scipys_spearman(cells_of):
    cells = measure(cells_of(CLOSE_RACE, levels=(0, 1)))
    size, rmse = wide(cells, "size"), wide(cells, "rmse")

    def mean_spearman(keys):
        return np.mean([stats.spearmanr(g["size"], g["rmse"])[0] for _, g in cells.groupby(keys)])

    expected = {
        PROBLEM: mean_spearman(["dataset", "target_noise"]),
        ALGORITHM: mean_spearman(["algorithm", "target_noise"]),
        BETWEEN: stats.spearmanr(size.rank(axis=1).mean(), rmse.rank(axis=1).mean())[0],
    }
    for unit, value in expected.items():
        assert Correlations(cells, ["size", "rmse"], unit, 0).of("size", "rmse").value == (
            pytest.approx(value)
        )


def test_each_resample_is_ranked_afresh_with_ties(cells_of):
    cells = measure(cells_of({"a": (0.1, 0.1, 20)})).round({"size": 0}).sort_values("dataset")
    draws = Correlations(cells, ["size", "rmse"], ALGORITHM, 3).draws("size", "rmse")
    for draw, rows in zip(draws[:20], intervals.resamples(40, 3), strict=False):
        assert draw == pytest.approx(stats.spearmanr(cells[["size", "rmse"]].iloc[rows])[0])


def test_a_partial_correlation_is_that_of_the_residual_ranks(cells_of):
    cells = measure(cells_of({"a": lambda hardness, _: (0.1, 0.1 + hardness, 20 + 9 * hardness)}))
    columns = ["size", "root_variance", "rmse"]
    x, y, z = stats.rankdata(cells[columns], axis=0).T
    residuals = [v - np.polyval(np.polyfit(z, v, 1), z) for v in (x, y)]
    found = Correlations(cells, columns, ALGORITHM, 0).of(*columns)
    assert found.value == pytest.approx(stats.pearsonr(*residuals)[0])


def test_holding_error_fixed_uncovers_a_link_that_accuracy_hides(cells_of):
    recipes = {
        f"{i}{j}": (0.5 / 3**i, 0.02 * 1.5**j / 2**i, 10 * 2**i * 1.5**j)
        for i in range(3)
        for j in range(3)
    }
    table = correlations.error_held_fixed(measure(cells_of(recipes)), 0)
    found = table.query("unit == @PROBLEM and count == 'size'").set_index("kind")
    assert found.loc["plain", "high"] < 0 < found.loc["partial", "low"]
    assert "does distort" in sizes.held_fixed(table)
    assert "larger models vary more" in sizes.held_fixed(table)


def test_simpsons_paradox_and_an_outlying_algorithm(cells_of):
    def recipe(size, error):
        return lambda hardness, _: (error * 30**hardness, 0.001, size * 5**hardness)

    recipes = {name: recipe(10 * 2**i, 0.01 / 2**i) for i, name in enumerate("abcdef")}
    cells = measure(cells_of(recipes | {"odd": recipe(900, 0.03)}))
    links, left_out = correlations.size_correlations(cells, 0), correlations.leave_one_out(cells, 0)
    said = sizes.signs(links, correlations.difficulty(cells, 0))
    assert "positively within an algorithm, and negatively within a problem and between" in said
    assert "does not establish that longer formulas" in said
    assert "without odd: the correlation with RMSE goes from −0.25 to −1.00" in (
        sizes.influence(links, left_out)
    )


def test_the_check_against_the_record_can_fail(cells_of):
    cells = cells_of({"a": (0.1, 0.1, 9)}, problems=4)
    cells = cells.assign(
        reported_error=cells["error"] * [1, 1.1, 4, np.nan],
        top_point_share=[0.01, 0.01, 0.5, 0.2],
        points_dropped=[0, 0, 0, 7],
    )
    checked = checks.against_recorded(cells)
    assert list(checks.by_algorithm(checked).iloc[0]) == ["a", 4, 2, 1, 2 / 3, 1]
    assert "2 of 3 cells" in errors.recorded(checked)


def test_places_are_among_the_algorithms_that_both_studies_have(cells_of):
    recipes = {"mine": (0.01, 0, 9), "FFX": (0.1, 0, 9), "Operon": (0.5, 0, 9)}
    both = published.beside(ranks.mean_ranks(measure(cells_of(recipes, levels=(0.1, 0.5))), 0))
    assert both[["target_noise", "algorithm", "place", "published_place"]].to_numpy().tolist() == [
        [0.1, "FFX", 1, 2],
        [0.1, "Operon", 2, 1],
    ]


def test_the_published_facts_follow_from_srbenchs_medians(reference):
    medians = pd.read_csv(reference / "srbench_medians.csv")
    medians = medians[medians["algorithm"].isin(published.MEAN_RANKS)]
    medians = medians[medians["dataset"].isin(load_problems())].dropna(subset="mse_test")
    both = published.beside(ranks.mean_ranks(medians.assign(rmse=medians["mse_test"]), 0, ["rmse"]))
    assert len(both) == 40
    # The published ranks also count the few blocks that lack an algorithm.
    np.testing.assert_allclose(both["rank"], both["published_rank"], atol=0.11)
    assert medians.groupby("algorithm")["model_size"].median().to_dict() == pytest.approx(
        published.MEDIAN_SIZES, abs=0.5
    )


def test_an_interval_shows_on_which_side_of_a_bound_it_ends():
    assert wording.span(intervals.Estimate(-0.1, -0.2, -0.002), "+z.2f") == (
        "−0.100 (−0.200 to −0.002)"
    )
    assert wording.span(intervals.Estimate(1234.5)) == "1,200"
    assert wording.span(intervals.Estimate()) == "not testable"
