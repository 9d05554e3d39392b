from biasvar.plots.study import correlations, held_fixed, left_out, pareto, three_units
