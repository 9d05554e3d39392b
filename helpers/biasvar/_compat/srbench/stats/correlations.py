from biasvar.srbench.stats.correlations import correlations_without_each as leave_one_out
from biasvar.srbench.stats.correlations import difficulty_correlations as difficulty
from biasvar.srbench.stats.correlations import partial_correlations as error_held_fixed
from biasvar.srbench.stats.correlations import scaled_ranks as ranked_points
