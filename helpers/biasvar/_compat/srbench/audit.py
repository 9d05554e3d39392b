from biasvar.srbench.runs.audit import *
