from biasvar.plots.study import against_error, against_recorded, bias_shares, noise_trend
