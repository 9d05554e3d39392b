from biasvar.plots.study import reported_against_recomputed, rounding_effect
