from biasvar.srbench.runs.sources import *
