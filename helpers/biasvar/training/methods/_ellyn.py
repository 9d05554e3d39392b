"""What AFP, AFP_FE and EPLEX share: ellyn (La Cava), built from its author's source.

ellyn seeds its search from the clock and ignores ``random_state``, so a run cannot be repeated,
and runs that start in the same second share a random stream.
"""

from importlib import metadata
from typing import Any

from ellyn import ellyn

version = f"ellyn {metadata.version('ellyn')}"


def estimator(**settings: Any) -> ellyn:
    return ellyn(
        op_list=["n", "v", "+", "-", "*", "/", "exp", "log", "2", "3", "sqrt", "sin", "cos"],
        islands=False,
        num_islands=10,
        elitism=True,
        pHC_on=True,
        prto_arch_on=True,
        max_len=64,
        max_len_init=20,
        **settings,
    )


class _Unrounded(float):
    """A constant that keeps its digits when ellyn's printer rounds it."""

    def __round__(self, digits: Any = None) -> Any:
        return float(self)


def model(est: ellyn) -> str:
    stack = [(*n[:2], _Unrounded(n[2])) if n[0] == "k" else n for n in est.best_estimator_]
    return str(est.stack_2_eqn(stack))


def complexity(est: ellyn) -> int:
    return len(est.best_estimator_)
