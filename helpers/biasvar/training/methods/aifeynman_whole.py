"""AI Feynman with time to reach its neural network, and to solve the parts that this finds.

Short brute-force searches keep a fit to minutes. The overall limit is SRBench's.
"""

from typing import Any

import torch
from aifeynman import S_gradient_decomposition

from . import aifeynman


def _mixed_rows(X: Any, y: Any, model: Any, held: Any, count: int, point: int) -> Any:
    """Rows whose cells each come from a random row of ``X``, but from ``point`` in ``held``."""
    sources = torch.randint(len(X), (count, X.shape[1]), device=X.device)
    sources[:, list(held)] = int(point)
    return X.gather(0, sources)


# The same rows. The package copies them cell by cell, which takes a fifth of a fit.
S_gradient_decomposition.draw_samples = _mixed_rows

version, model, complexity = aifeynman.version, aifeynman.model, aifeynman.complexity
est, dialect = aifeynman.est, "AIFeynman"

_WHOLE = {"NN_epochs": 400, "max_time": 8 * 3600, "polyfit_deg": 3}
budgets = {
    "small": {**_WHOLE, "BF_try_time": 0.1},
    "medium": {**_WHOLE, "BF_try_time": 0.3},
    "large": {**_WHOLE, "BF_try_time": 1},
}
