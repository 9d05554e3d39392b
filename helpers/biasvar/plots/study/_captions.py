"""How to read each figure, and what it shows to a reader who cannot see it."""

_CAPTION_AND_ALT = {
    "reported_against_recomputed": (
        "Each dot is a run, with its errors in standard deviations (sd) of the truth; a panel "
        "shows up to 600. Errors beyond the axes are drawn at the edge.",
        "One scatter plot per algorithm of recomputed against reported error, with the diagonal.",
    ),
    "rounding": (
        "Each mark is a cell, and each bar a median. Multiples beyond the axis are drawn at its "
        "edge.",
        "Bias and variance of rounded and of re-tuned models, as multiples of the unrounded "
        "values.",
    ),
    "bias_shares": (
        "Medians over all noise levels, with 95% intervals. A share below zero is drawn at zero.",
        "For each algorithm, the share of its error that is bias, estimated in three ways.",
    ),
    "worked_cell": (
        "The other variables are held at a typical point.",
        "Three panels along one variable: the models, their errors, and the two terms.",
    ),
    "mean_ranks": (
        "Rank 1 is the lowest error or the smallest size. Lines are 95% intervals. Errors below a"
        " millionth of the truth's standard deviation tie.",
        "Mean rank of each algorithm at each noise level, by RMSE, bias, variance and size.",
    ),
    "medians": (
        "Medians over the blocks, with 95% intervals. An algorithm that is not ranked has the "
        "median of its own cells. Errors over 100 sd are drawn at 100.",
        "Median RMSE, bias, root of the variance and size of each algorithm at each noise level.",
    ),
    "noise_trend": (
        "Medians over the problems that an algorithm has at every level, with intervals as bands.",
        "For each algorithm, the median bias and root of the variance at each noise level.",
    ),
    "problem_map": (
        "The problems run from the easiest to the hardest. A gap is a missing or short cell.",
        "A grid of problems by algorithms: a square's size is the RMSE, its colour the share of "
        "bias.",
    ),
    "one_problem": (
        "By the paper's estimate, with short cells included. Errors are drawn between a millionth"
        " of an sd and 100.",
        "Bias and the root of the variance of each algorithm on one problem, by noise level.",
    ),
    "critical_differences": (
        "Nemenyi's test at the 5% level. Lower ranks, on the left, are better.",
        "Three axes of mean rank, with bars that join algorithms which do not differ "
        "significantly.",
    ),
    "against_error": (
        "Two marks per cell. Above the diagonal, some models are much worse than the median one. "
        "Values over 100 sd are drawn at 100.",
        "For each algorithm, bias and the root of the variance against RMSE, on log axes.",
    ),
    "against_recorded": (
        "One mark per cell. Values are drawn between 0.00001 sd and 100.",
        "The recomputed error of each cell against its error on other points, on log axes.",
    ),
    "beside_published": (
        "Places among the algorithms that both studies have.",
        "Each algorithm's place by RMSE in this data and in SRBench's published runs.",
    ),
    "correlations": (
        "Rank correlations, with 95% intervals. Left of zero, larger models err less.",
        "Correlations with size in three comparisons, for the reported size and for the node "
        "count.",
    ),
    "held_fixed": (
        "Plain and partial rank correlations of size and variance, with 95% intervals.",
        "The correlation of size and variance in three comparisons, plain and at a fixed RMSE.",
    ),
    "three_units": (
        "A dot's area grows with the number of cells at that place. Lines are least-squares fits.",
        "Three scatter plots of rank by size against rank by RMSE, one for each comparison.",
    ),
    "pareto": (
        "Mean ranks over all blocks, with 95% intervals in grey. The lower left is best.",
        "Mean rank by RMSE against mean rank by size, with the Pareto front as a staircase.",
    ),
    "left_out": (
        "Rank correlations with the reported size. A row is empty where too few algorithms remain.",
        "The correlations of size with RMSE, bias and variance, without each algorithm in turn.",
    ),
    "search_shares": (
        "Lines are 95% intervals from resampling problems. Estimates beyond 130% are drawn at the"
        " edge.",
        "For each algorithm, the search's share of the variance on each problem, and its median.",
    ),
    "by_training_set": (
        "Errors are along one variable, in standard deviations (sd) of the truth.",
        "A grid of error curves, with a row per algorithm and a panel per training set.",
    ),
    "averaging": (
        "Medians over problems, with 95% intervals. Ratios beyond 2 are drawn at the edge.",
        "For each algorithm, the RMSE of three kinds of average as a multiple of one model's.",
    ),
    "look_against_behaviour": (
        "Each dot is a pair of models of one problem.",
        "One scatter plot per algorithm of the distance of shapes against that of predictions.",
    ),
    "extrapolation": (
        "Lines are 95% intervals from resampling problems. Baselines are below the rule.",
        "Bias and variance of each learner inside and outside the training ranges.",
    ),
    "friedman": (
        "Corrected terms, with the error's 95% interval from resampling models and points. "
        "Baselines are below the rule.",
        "Stacked bars of squared bias and variance for each learner on the Friedman problems.",
    ),
    "tables": (
        "Corrected terms, with the error's 95% interval from resampling models and test rows. "
        "Baselines are below the rule.",
        "Stacked bars of bias with noise, and of variance, for each learner on the real tables.",
    ),
    "size_against_variance": (
        "Each mark is a cell. The baselines have no formula of comparable size, and are left out.",
        "One scatter plot per problem of the root of the variance against the node count.",
    ),
    "budget_paths": (
        "Each dot has each term's median over the problems, in standard deviations (sd) of the "
        "truth, with 95% intervals, cut at the edge. Above the dotted line, the variance's median "
        "is larger. The two may come from different problems, and the bias is uncorrected, so the "
        "median share of variance can disagree.",
        "A panel per algorithm, with a line through its bias and variance at each budget.",
    ),
    "shares_by_budget": (
        "Left of the dotted line, variance is the larger term. The lines are 95% intervals.",
        "For each algorithm, a dot per budget at the share of its error that is bias.",
    ),
    "terms_by_budget": (
        "Each term's own median over the problems, in order of the top rung's median RMSE.",
        "For each budget and algorithm, the RMS bias and the root of the variance.",
    ),
    "against_seconds": (
        "Each dot is the median problem at one budget. The RMSE is that of a cell's median model, "
        "so it can lie below both terms, which one wild model raises. The share of variance is "
        "corrected for the number of models.",
        "Three panels, of RMSE, nodes and the share of variance, with a line per algorithm.",
    ),
    "long_against_noise": (
        "Each dot is a problem, in standard deviations of its noise. In the shaded part, the short "
        "search already errs less than the noise. Values beyond 0.01 and 100 are drawn there.",
        "A panel per algorithm, with each problem's error on the top rung against the lowest.",
    ),
    "order_by_budget": (
        "The best is at the top. The number is the mean rank by RMSE, on the same problems.",
        "A line per algorithm through its place at each budget, and its place in SRBench.",
    ),
    "gap_by_budget": (
        "On the dotted line, our error equals the published one. The lines are 95% intervals.",
        "For each algorithm, a dot per budget at the ratio of our RMSE to SRBench's.",
    ),
    "solution_rates": (
        "Means over the problems, with 95% intervals.",
        "For each algorithm and budget, the share of runs that are solutions, by two definitions.",
    ),
    "short_against_long": (
        "Medians over the problems, with 95% intervals. Ratios beyond 16 are drawn at 16.",
        "For each algorithm, the error of each way to combine short searches, over a long one's.",
    ),
}


def about(name: str, detail: str = "") -> tuple[str, str, str]:
    """A figure's name, caption and alt text, as ``page.figure`` takes them.

    ``detail`` opens the caption with what only the notebook knows.
    """
    caption, alt = _CAPTION_AND_ALT[name]
    return name, f"{detail} {caption}".strip(), alt
