from biasvar.srbench.runs.retuning import *
