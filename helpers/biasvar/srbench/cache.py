"""The slow step from runs to cells, cached for each algorithm and budget."""

import hashlib
import os
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import filelock
import joblib
import numpy as np
import pandas as pd
import scipy
from tqdm import tqdm

from biasvar._download import cache_dir
from biasvar._paths import DATA
from biasvar.srbench import cells
from biasvar.srbench.problems import load_problems

_PART = ["algorithm", "budget"]


def audit_and_cells(
    runs: pd.DataFrame, points: int, seed: int, n_jobs: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What ``compute`` gives. It sees only the parts that no earlier study had."""
    if runs.empty:
        return compute(runs, points, seed, n_jobs)
    folder = cache_dir() / f"study-pandas-{pd.__version__}"
    folder.mkdir(parents=True, exist_ok=True)
    method = _method(points, seed)
    parts = {folder / f"{_key(method, part)}.pkl": part for _, part in runs.groupby(_PART)}
    # Notebooks that run side by side wait for the first, in place of repeating its work.
    with filelock.FileLock(folder / f"{min(parts).name[:2]}.lock"):
        missing = {path: part for path, part in parts.items() if not path.exists()}
        if missing:
            audited, table = compute(pd.concat(missing.values()), points, seed, n_jobs)
        for path, part in missing.items():
            own = table[_PART].eq(part[_PART].iloc[0]).all(axis=1)
            partial = path.with_suffix(f".{os.getpid()}")
            joblib.dump((audited.loc[part.index], table[own]), partial)
            partial.replace(path)
    audits, tables = zip(*map(joblib.load, parts), strict=True)
    audits = tuple(a.set_axis(p.index) for a, p in zip(audits, parts.values(), strict=True))
    return pd.concat(audits), pd.concat([t for t in tables if len(t)] or tables).infer_objects()


def _method(points: int, seed: int) -> bytes:
    """Everything but the runs that a result depends on."""
    package = Path(__file__).parents[1]
    here = ("runs/audit", "runs/retuning", "cache", "cells", "problems", "protocol")
    files = [package / "srbench" / f"{name}.py" for name in here]
    files += [*sorted(package.glob("symbolic/*.py")), package / "decomposition.py"]
    settings = f"{points} {seed} {np.__version__} {scipy.__version__}".encode()
    return settings + b"".join(path.read_bytes() for path in (*files, DATA / "feynman.csv"))


def _key(method: bytes, runs: pd.DataFrame) -> str:
    rows = pd.util.hash_pandas_object(runs.drop(columns=["source", "row"]), index=False)
    return hashlib.sha256(method + rows.to_numpy().tobytes()).hexdigest()


def compute(
    runs: pd.DataFrame, points: int, seed: int, n_jobs: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The audit columns of each run, and the cells. A process holds one cell at a time."""
    problems = load_problems()
    groups: dict[tuple[str, str, float, str], dict[Any, SimpleNamespace]] = defaultdict(dict)
    # Plain records: to cut out, send and read a small table for each cell costs a tenth more.
    for index, record in zip(runs.index, runs.to_dict("records"), strict=True):
        run = SimpleNamespace(**record)
        groups[run.dataset, run.algorithm, run.target_noise, run.budget][index] = run
    # By problem first, so that neighbouring cells share their points.
    work = (
        joblib.delayed(cells.study_cell)(groups[key], problems[key[0]], points, seed)
        for key in sorted(groups)
    )
    # Starting processes takes longer than a few cells do.
    results = joblib.Parallel(n_jobs if len(runs) > 300 else 1, return_as="generator")(work)
    audited: dict[Any, dict[str, Any]] = {}
    rows = []
    for audits, row in tqdm(results, total=len(groups), unit="cell", disable=None):
        audited |= audits
        rows += [row] if row else []
    frame = pd.DataFrame(list(audited.values()), index=list(audited), columns=cells.AUDIT_COLUMNS)
    numbers = dict.fromkeys(set(cells.AUDIT_COLUMNS) - {"status", "detail", "constants"}, float)
    return frame.astype(numbers), pd.DataFrame(rows, columns=cells.COLUMNS)
