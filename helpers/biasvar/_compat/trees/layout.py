from biasvar.plots.trees.layout import *
