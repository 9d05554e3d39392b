"""One fit: train, print the model, and predict with the library itself."""

from __future__ import annotations

import contextlib
import inspect
import os
import random
import time
from typing import Any, Callable

import numpy as np

from .method import estimator, eval_kwargs, in_srbench_layout, load
from .wire import pack, unpack

_takes_frames: dict[str, bool] = {}


def fit(algorithm: str, budget: str, timeout: float, task: dict[str, Any]) -> dict[str, Any]:
    """SRBench's files expect frames, and others arrays. The first fit that works settles it."""
    method = load(algorithm)
    like_srbench = in_srbench_layout(algorithm) or bool(eval_kwargs(method))

    def attempt(frames: bool) -> dict[str, Any]:
        result = _fit(method, estimator(algorithm, budget, timeout), task, frames, like_srbench)
        _takes_frames[algorithm] = frames
        return result

    known = eval_kwargs(method).get("use_dataframe", _takes_frames.get(algorithm))
    if known is not None or not algorithm.endswith(".py"):
        return attempt(bool(known))
    return dict(_either(attempt, like_srbench))


def _either(attempt: Callable[[bool], Any], first: bool) -> Any:
    try:
        return attempt(first)
    except Exception:
        with contextlib.suppress(Exception):
            return attempt(not first)
        raise


def _fit(
    method: Any, est: Any, task: dict[str, Any], frames: bool, like_srbench: bool
) -> dict[str, Any]:
    def inputs(part: str, frame: bool = frames, rows: int | None = None) -> Any:
        X = unpack(task[f"X_{part}"])[:rows]
        if not frame:
            return X
        import pandas as pd

        return pd.DataFrame(X, columns=task["variables"])

    _seed(method, est, task["seed"])
    options = eval_kwargs(method)
    # The rows are in random order already.
    rows = options.get("max_train_samples") or None
    X, y = inputs("train", rows=rows), unpack(task["y_train"])[:rows]
    pre_train = options.get("pre_train") or getattr(method, "pre_train", None)
    if pre_train:
        pre_train(est, X, y)
    cpu, wall = cpu_seconds(), time.perf_counter()
    est.fit(X, y)
    result: dict[str, Any] = {
        "process_time": round(cpu_seconds() - cpu, 2),
        "time_time": round(time.perf_counter() - wall, 2),
    }
    if "X" in inspect.signature(method.model).parameters:
        printed = _either(
            lambda frame: method.model(est, inputs("train", frame, rows)), frames or like_srbench
        )
    else:
        printed = method.model(est)
    result["symbolic_model"] = str(printed)
    if getattr(method, "complexity", None):
        result["model_size"] = int(method.complexity(est))
    result["predictions"] = {part: pack(est.predict(inputs(part))) for part in ("train", "test")}
    return result


def cpu_seconds() -> float:
    """With the programs that the library started and waited for."""
    return sum(os.times()[:4])


def _seed(method: Any, est: Any, value: int) -> None:
    random.seed(value)
    np.random.seed(value)  # noqa: NPY002 - for libraries that draw from the global generator
    if callable(getattr(method, "seed", None)):
        method.seed(est, value)
        return
    names = [name for name in est.get_params() if name.split("__")[-1] == "random_state"]
    est.set_params(**dict.fromkeys(names, value))
    if hasattr(est, "random_state"):
        est.random_state = value
