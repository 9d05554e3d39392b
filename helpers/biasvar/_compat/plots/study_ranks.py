from biasvar.plots.study import beside_published, critical_differences, mean_ranks
from biasvar.plots.study import median_measures as medians
