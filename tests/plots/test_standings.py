import pandas as pd

from biasvar.plots import study as plots
from biasvar.srbench.stats.measures import MAIN


def test_an_algorithm_without_noisy_runs_is_not_listed_as_the_best():
    errors = {("best", 0): 0.001, ("best", 0.1): 0.1, ("quiet", 0): 0.01}
    errors |= {("worst", 0): 0.1, ("worst", 0.1): 0.3}
    rows = [(*cell, measure, v, v, v) for cell, v in errors.items() for measure in MAIN]
    columns = ["algorithm", "target_noise", "measure", "value", "low", "high"]
    ax = plots.medians(pd.DataFrame(rows, columns=columns)).figure.axes[0]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["best", "quiet", "worst"]
