from biasvar.plots.study import averaging, by_training_set, look_against_behaviour, search_shares
