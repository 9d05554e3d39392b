from biasvar.plots.study import inside_and_outside, size_against_variance, terms_by_problem
