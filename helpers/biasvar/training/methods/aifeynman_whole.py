"""AI Feynman with time to reach its neural network, and to solve the parts that this finds.

Short brute-force searches keep a fit to minutes. The overall limit is SRBench's.
"""

from . import _aifeynman_speed, aifeynman

_aifeynman_speed.install()

version, model, complexity = aifeynman.version, aifeynman.model, aifeynman.complexity
est, dialect = aifeynman.est, "AIFeynman"

_WHOLE = {"NN_epochs": 400, "max_time": 8 * 3600, "polyfit_deg": 3}
budgets = {
    "small": {**_WHOLE, "BF_try_time": 0.1},
    "medium": {**_WHOLE, "BF_try_time": 0.3},
    "large": {**_WHOLE, "BF_try_time": 1},
}
