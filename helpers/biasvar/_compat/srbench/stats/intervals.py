from biasvar.srbench.stats.intervals import estimate_table as table
from biasvar.srbench.stats.intervals import mean_draws as means
from biasvar.srbench.stats.intervals import median_estimate as median
from biasvar.srbench.stats.intervals import resample_counts as counts
from biasvar.srbench.stats.intervals import without_round_off as steady
