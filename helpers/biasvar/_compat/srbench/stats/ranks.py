from biasvar.srbench.stats.ranks import median_measures as medians
from biasvar.srbench.stats.ranks import pareto_front as pareto
from biasvar.srbench.stats.ranks import rank_tests as compare
