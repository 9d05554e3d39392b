from biasvar.srbench.runs.run_files import *
