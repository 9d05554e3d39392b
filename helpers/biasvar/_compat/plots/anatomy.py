from biasvar.plots.trees.anatomy import *
