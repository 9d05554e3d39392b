"""AI Feynman 2.0 (Udrescu et al. 2020), from SRBench's fork of its authors' source.

Its limits are seconds on the wall clock, and each brute-force search is a new Python that must
import PyTorch within its limit: a short one ends before the search has begun, without a word.
Here the same compiled searches run in a fork of this process, and every limit is CPU seconds.
"""

import importlib
import os
import signal
import tempfile
from importlib import metadata
from types import SimpleNamespace
from typing import Any

import sympy
import torch
from aifeynman import AIFeynmanRegressor, S_polyfit

from ..worker.fitting import cpu_seconds

_SEARCHES = {
    entry.name: entry.load()
    for entry in metadata.distribution("aifeynman").entry_points
    if entry.name.startswith("feynman_sr_mdl")
}


def _multiplied_out(polynomial: Any) -> Any:
    variables = sorted(polynomial.free_symbols, key=str)
    return sympy.ring(variables, sympy.RR)[0](polynomial).as_expr() if variables else polynomial


# To get the same polynomial, `sympy.simplify` takes longer than a whole budget.
S_polyfit.simplify = _multiplied_out


class _AIFeynman(AIFeynmanRegressor):  # type: ignore[misc]
    def fit(self, X: Any, y: Any) -> Any:
        self._deadline = cpu_seconds() + self.max_time
        torch.manual_seed(self.random_state)
        for name in ("S_brute_force", "S_brute_force_comp", "S_brute_force_gen_sym"):
            module = importlib.import_module(f"aifeynman.{name}")
            vars(module)["subprocess"] = SimpleNamespace(call=self._search)
        # It writes both to the folder that it is given and to the current one.
        before = os.getcwd()  # noqa: PTH109
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            self.tmp_dir = folder + os.sep
            try:
                return super().fit(X, y)
            finally:
                os.chdir(before)

    def _time_limit(self) -> bool:
        return bool(cpu_seconds() > self._deadline)

    def _search(self, command: list[str], timeout: float) -> None:
        child = os.fork()
        if not child:
            try:
                # Two of the searches have a fixed limit of 600 seconds, SRBench's for the others.
                signal.setitimer(signal.ITIMER_PROF, min(timeout, self.BF_try_time))
                _SEARCHES[command[0]]()
            finally:
                os._exit(0)
        os.waitpid(child, 0)


version = f"aifeynman {metadata.version('aifeynman')}"
est = _AIFeynman(BF_ops_file_type="14ops.txt", polyfit_deg=4, test_percentage=20)
budgets = {
    "small": {"BF_try_time": 0.1, "NN_epochs": 10, "max_time": 1, "polyfit_deg": 2},
    "medium": {"BF_try_time": 1.8, "NN_epochs": 25, "max_time": 6, "polyfit_deg": 3},
    "large": {"BF_try_time": 15, "NN_epochs": 100, "max_time": 50, "polyfit_deg": 3},
    "srbench": {"BF_try_time": 600, "NN_epochs": 400, "max_time": 8 * 3600},
}
effort = "max_time"


def model(est: _AIFeynman) -> str:
    return str(est.best_model_)


def complexity(est: _AIFeynman) -> int:
    return int(est.complexity())
