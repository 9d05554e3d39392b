from biasvar.plots.trees.tuning import *
