"""What the ranks, the bias shares and the checks say."""

import pandas as pd

from biasvar._compat.srbench.findings.wording import (
    FEW,
    NO_BLOCKS,
    NO_CELLS,
    PERCENT,
    RANK,
    SIGNED,
    alike,
    count,
    extent,
    extreme,
    grid,
    names,
    number,
    portion,
    sign,
)
from biasvar._compat.srbench.stats.measures import NAMES
from biasvar.srbench.questions import published
from biasvar.srbench.stats.checks import CLOSE, POLE
from biasvar.srbench.stats.intervals import MIN_PROBLEMS
from biasvar.srbench.stats.measures import MIN_RUNS
from biasvar.srbench.stats.ranks import ALPHA
from biasvar.srbench.stats.shares import FLIP_LEVEL


def scope(study_cells: pd.DataFrame) -> str:
    algorithms = sorted(set(study_cells["algorithm"]), key=str.lower)
    levels = sorted(set(study_cells["target_noise"].astype(float)))
    short = int((study_cells["n_models"] < MIN_RUNS).sum())
    said = (
        f"The data holds {count(int(study_cells['n_models'].sum()), 'usable model')} in "
        f"{count(len(study_cells), 'cell')}: {count(len(algorithms), 'algorithm')} "
        f"({names(algorithms)}), {count(study_cells['dataset'].nunique(), 'problem')} and "
        f"{count(len(levels), 'noise level')} ({names(levels)})."
    )
    if short:
        said += (
            f" Ranks and statistics leave out {count(short, 'cell')} with under {MIN_RUNS} models."
        )
    return said


def few_models(study_cells: pd.DataFrame) -> str:
    typical = int(study_cells["n_models"].quantile(0.5, interpolation="lower"))
    if typical == 1:
        return "The median cell has one model, whose whole error counts as bias."
    return (
        f"The median cell has {typical} models. With so few, the paper's estimate takes about "
        f"{1 / typical:.0%} of the true variance for bias. The bias shares correct for that; the "
        "ranks and the correlations with size follow the paper, and do not."
    )


def leaders(overall: pd.DataFrame) -> str:
    """From ``overall_ranks``."""
    if overall.empty:
        return NO_BLOCKS
    problems, k = overall["problems"].iloc[0], overall["algorithm"].nunique()
    said = [f"Over all complete blocks, {k} algorithms are ranked on {count(problems, 'problem')}."]
    for column in ("rmse", "bias", "root_variance"):
        ranks = overall[overall["measure"] == column]
        if ranks["value"].nunique() == 1:
            said.append(f"By {NAMES[column]}, all have the same mean rank.")
        else:
            said.append(
                f"By {NAMES[column]}, the best mean rank belongs to {extreme(ranks, RANK)}, and "
                f"the worst to {extreme(ranks, RANK, highest=True)}."
            )
            close = ranks[(ranks["gap"] > 0) & (ranks["gap_low"] <= 0)]
            if len(close):
                said.append(f"The lead over {names(close['algorithm'])} could be chance.")
    if problems < MIN_PROBLEMS:
        said.append(f"{FEW}, and whether this order is real is not testable.")
    return " ".join(said)


def magnitudes(medians: pd.DataFrame, level: float) -> str:
    """From ``medians``."""
    rmse = medians[(medians["measure"] == "rmse") & (medians["target_noise"] == level)]
    if rmse.empty:
        return NO_CELLS
    start = f"At noise {level:g}, the median RMSE, in standard deviations of the truth, is"
    if rmse["value"].nunique() == 1:
        return f"{start} {alike(rmse, '')}."
    said = f"{start} lowest for {extreme(rmse, '')}, and highest for {extreme(rmse, '', True)}."
    if rmse["problems"].nunique() > 1:
        said += " These medians rest on different sets of problems, so compare them with care."
    return said


def differences(tests: pd.DataFrame, level: float) -> str:
    """From ``friedman_table``."""
    if tests.empty:
        return f"Not testable: no noise level has {MIN_PROBLEMS} complete blocks."
    said = (
        f"Friedman's test finds a difference between the algorithms, at the {ALPHA:.0%} level, in "
        f"{int((tests['p'] < ALPHA).sum())} of {count(len(tests), 'comparison')}."
    )
    here = tests[(tests["target_noise"] == level) & (tests["measure"] != "size")]
    if here.empty:
        return f"{said} At noise {level:g} the differences are not testable."
    apart = names(f"{row.pairs_apart} by {NAMES[row.measure]}" for row in here.itertuples())
    return (
        f"{said} At noise {level:g}, two mean ranks must be "
        f"{here['critical_difference'].iloc[0]:.2f} apart to count as different. Of the "
        f"{count(here['pairs'].iloc[0], 'pair')} of algorithms, the data separates {apart}."
    )


def terms(correlations: pd.DataFrame) -> str:
    """From ``term_correlations``."""
    pairs = {key: group["value"] for key, group in correlations.groupby(["x", "y"])}
    real, null = ("bias", "root_variance"), ("null_bias", "null_root_variance")
    if real not in pairs or null not in pairs:
        return (
            f"Not testable: no algorithm has cells of {MIN_RUNS} models, on three problems, "
            "that differ in both bias and variance."
        )
    said = (
        f"Bias and variance have a rank correlation of {number(pairs[real].median(), SIGNED)} in "
        f"the median algorithm. With the signs flipped, so that no true bias is left, it is "
        f"{number(pairs[null].median(), SIGNED)}."
    )
    if pairs[null].median() >= pairs[real].median() > 0:
        said += " So this correlation is no evidence that true bias and variance go together."
    if ("rmse", "bias") in pairs and ("rmse", "corrected_bias") in pairs:
        paper, corrected = (pairs["rmse", y].median() for y in ("bias", "corrected_bias"))
        said += (
            f" With the RMSE, the paper's estimate of bias correlates at {number(paper, SIGNED)}, "
            f"and the corrected one at {number(corrected, SIGNED)}."
        )
    return said


def bias_or_variance(shares: pd.DataFrame) -> str:
    """From ``bias_shares``."""
    corrected = shares[shares["measure"] == "corrected_share"]
    if corrected.empty:
        return f"Not testable: no cell has both {MIN_RUNS} models and an error to split."
    bias, variance = corrected["low"] > 0.5, corrected["high"] < 0.5
    unknown = corrected["low"].isna()
    groups = {
        "The error is mainly bias for {}.": bias,
        "The error is mainly variance for {}.": variance,
        "For {}, the interval includes one half.": ~(bias | variance | unknown),
        FEW + ", so which term is larger is not testable for {}.": unknown,
    }
    said = [
        sentence.format(names(corrected.loc[chosen, "algorithm"]))
        for sentence, chosen in groups.items()
        if chosen.any()
    ]
    start = "In the median cell, the corrected share of bias in the error is"
    if corrected["value"].nunique() == 1:
        return " ".join([f"{start} {alike(corrected, PERCENT)}.", *said])
    low, high = extreme(corrected, PERCENT), extreme(corrected, PERCENT, highest=True)
    return " ".join([f"{start} lowest for {low}, and highest for {high}.", *said])


def artefact(shares: pd.DataFrame, chance: pd.DataFrame) -> str:
    """From ``bias_shares`` and ``beyond_chance``, neither of them empty."""
    paper, null = (shares.loc[shares["measure"] == m, "value"] for m in ("share", "null_share"))
    said = (
        f"By the paper's estimate the share is {extent(paper, PERCENT)}, but sign-flipped models, "
        f"which have no true bias, already give {extent(null, PERCENT)}. The share of an "
        f"algorithm's cells whose bias is beyond the null (p ≤ {FLIP_LEVEL}) is "
        f"{extent(chance['beyond'], PERCENT)}, where chance alone gives at most {FLIP_LEVEL:.0%}."
    )
    if exact := int(chance["exact"].sum()):
        said += f" This leaves out {count(exact, 'cell')} without any error."
    return said


def noise(effect: pd.DataFrame) -> str:
    """From ``noise_effect``."""
    if effect.empty:
        return (
            f"The effect of noise is not testable: no algorithm has {MIN_RUNS} models for the "
            "same problem at two noise levels."
        )
    factors = {
        column: extent(effect.loc[effect["measure"] == column, "value"])
        for column in ("bias", "root_variance")
    }
    said = [
        "From an algorithm's lowest noise level to its highest, the median factor by which the "
        f"bias changes is {factors['bias']}; for the root of the variance it is "
        f"{factors['root_variance']}."
    ]
    shares = effect[effect["measure"] == "corrected_share"]
    tested = shares.dropna(subset="low")
    moves = {
        -1: "Noise shifts the error towards variance for {}.",
        1: "Noise shifts the error towards bias for {}.",
        0: "No shift between the two terms is established for {}.",
    }
    for way, sentence in moves.items():
        if moved := [row.algorithm for row in tested.itertuples() if sign(row) == way]:
            said.append(sentence.format(names(moved)))
    if rest := list(shares.loc[shares["low"].isna(), "algorithm"]):
        said.append(
            f"For {names(rest)}, a shift is not testable: too few problems have an error "
            "at both levels."
        )
    return " ".join(said)


def by_problem(cells: pd.DataFrame) -> str:
    """From the measured cells of one noise level."""
    if cells.empty:
        return f"Not testable: no cell at this noise level has {MIN_RUNS} models."
    split = cells.dropna(subset="corrected_share")
    biased = (split["corrected_share"] > 0.5).groupby(split["dataset"]).mean()
    said = (
        f"Of {count(len(cells), 'cell')} in the map, bias is the larger term in "
        f"{int((split['corrected_share'] > 0.5).sum()):,} and variance in "
        f"{int((split['corrected_share'] <= 0.5).sum()):,}."
    )
    if len(split) < len(cells):
        said += f" There is no error in {count(len(cells) - len(split), 'cell')}."
    if cells["algorithm"].nunique() > 1:
        mixed = int(biased.between(0, 1, inclusive="neither").sum())
        said += (
            f" On {mixed} of {count(cells['dataset'].nunique(), 'problem')}, the larger term "
            "depends on the algorithm."
        )
    return said


def recorded(checked: pd.DataFrame) -> str:
    """From ``against_recorded``."""
    known = checked.dropna(subset="agrees")
    if known.empty:
        return "Not testable: no cell has a recorded test error for each of its models."
    misses = known[known["agrees"] == 0]
    said = (
        f"The two agree, within {CLOSE - 1:.0%} in the root, in {len(known) - len(misses):,} of "
        f"{count(len(known), 'cell')} with a recorded error."
    )
    if len(misses):
        said += f" A pole rules {int(misses['pole'].sum()):,} of the other {len(misses):,}."
    return said


def poles(checked: pd.DataFrame) -> str:
    """From ``against_recorded``."""
    ruled = int(checked["pole"].sum())
    if not ruled:
        return f"In no cell does a single point hold over {POLE:.0%} of the error."
    said = (
        f"In {ruled:,} of {count(len(checked), 'cell')}, a single point holds over {POLE:.0%} of "
        "the error."
    )
    groups = checked["pole"].map({True: "these", False: "the others"})
    repeats = checked["repeats"].groupby(groups).mean().dropna().iloc[::-1]
    if shares := [f"{portion(share)} of {group}" for group, share in repeats.items()]:
        said += (
            f" Another sample of points gives the same error, within {CLOSE - 1:.0%} in the root, "
            f"in {names(shares)}."
        )
    return said


def beside_published(both: pd.DataFrame) -> str:
    """From ``published.beside``."""
    if both.empty:
        return (
            "Not testable: no two of SRBench's algorithms are ranked here at one of its noise "
            f"levels ({names(published.LEVELS)})."
        )
    levels: dict[str, list[float]] = {}
    for level, rows in both.groupby("target_noise"):
        moved = (rows["place"] - rows["published_place"]).abs()
        moves = names(
            f"{row.algorithm} (place {row.place:g} here, {row.published_place:g} there)"
            for row in rows[moved == moved.max()].itertuples()
        )
        finding = (
            f"differ from SRBench's order, and most of all {moves}"
            if moved.max()
            else "are in SRBench's order"
        )
        levels.setdefault(f"the {len(rows)} shared algorithms {finding}", []).append(level)
    said = [f"At noise {names(at)}, {finding}." for finding, at in levels.items()]
    if both["problems"].min() < MIN_PROBLEMS:
        said.append(f"An order from under {MIN_PROBLEMS} problems says little.")
    return " ".join(said)


def tests_to_print(tests: pd.DataFrame) -> pd.DataFrame:
    """From ``friedman_table``."""
    return pd.DataFrame(
        {
            "noise": tests["target_noise"].map("{:g}".format),
            "ranked by": tests["measure"].map(NAMES),
            "problems": tests["problems"],
            "W": tests["concordance"].map("{:.2f}".format),
            "p": [f"{p:.3f}" if p >= 0.001 else "below 0.001" for p in tests["p"]],
            "critical difference": tests["critical_difference"].map("{:.2f}".format),
            "pairs that differ": [f"{t.pairs_apart} of {t.pairs}" for t in tests.itertuples()],
        }
    )


def terms_to_print(correlations: pd.DataFrame) -> pd.DataFrame:
    """From ``term_correlations``."""
    pairs = {
        "bias root_variance": "bias and variance",
        "null_bias null_root_variance": "the same, signs flipped",
        "rmse root_variance": "RMSE and variance",
        "rmse corrected_bias": "RMSE and corrected bias",
    }
    named = correlations.assign(pair=correlations["x"] + " " + correlations["y"])
    return grid(named, {"algorithm": "algorithm"}, "pair", pairs, "z.2f")


def noise_to_print(effect: pd.DataFrame) -> pd.DataFrame:
    """From ``noise_effect``."""
    named = effect.assign(ends=[f"{e.from_noise:g} to {e.to_noise:g}" for e in effect.itertuples()])
    rows = {"algorithm": "algorithm", "ends": "noise"}
    factors = grid(
        named, rows, "measure", {"bias": "bias", "root_variance": "root of the variance"}
    )
    return factors.merge(grid(named, rows, "measure", {"corrected_share": "bias share"}, SIGNED))


def published_to_print(both: pd.DataFrame) -> pd.DataFrame:
    """From ``published.beside``."""
    shown = both.assign(shown=[f"{r.rank:.1f} / {r.published_rank:.1f}" for r in both.itertuples()])
    wide = shown.pivot(index="algorithm", columns="target_noise", values="shown")
    wide = wide.rename(columns="noise {:g}".format).rename_axis(columns=None)
    return wide.loc[both["algorithm"].unique()].reset_index()
