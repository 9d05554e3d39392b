from biasvar.srbench.runs.readers import *
