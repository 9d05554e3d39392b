"""Notebook 10 from the command line: on the churn table, and on 500,000 rows by 50 columns."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

RELEASED = Path(__file__).resolve().parents[1] / "tests/frozen/019e8ad/10_your_own_model.ipynb"
REPORT = ("-m", "biasvar", "report")
ONE_FIT = """
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
X = pd.read_csv("big.csv", dtype={f"c{n}": "category" for n in range(9)})
y = X.pop("y")
HistGradientBoostingRegressor().fit(X, y)
"""


def write_big_table(path):
    """Forty numbers, nine categories, and a noisy quantity, for which the trees grow deepest."""
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for part in range(10):
            x = rng.normal(size=(40, 50_000)).round(4)
            columns = {f"x{n}": values for n, values in enumerate(x)}
            columns |= {f"c{n}": rng.choice(list("abcde"), 50_000) for n in range(9)}
            columns["y"] = x[0] * x[1] + x[2] + (columns["c0"] == "a") + rng.normal(size=50_000)
            csv.write_csv(pa.table(columns), file, csv.WriteOptions(include_header=part == 0))


def run(folder, *arguments):
    """Seconds by the clock and of CPU, the largest process's gigabytes, and the terminal's text."""
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        said = process.stderr.read().decode()
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(said)
    gigabytes = used.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    return time.perf_counter() - start, used.ru_utime + used.ru_stime, gigabytes, said


def measure(folder, work, parameters, peer_name, peer, seconds):
    clock, cpu, gigabytes, said = run(folder, *REPORT, "10", "--out", "ours", *parameters)
    verdict = "met" if clock <= seconds and gigabytes <= 4 else "MISSED"
    print(
        f"{work}: {clock:.0f} s by the clock, {cpu:.0f} s of CPU, {gigabytes:.1f} GB (goal "
        f"{seconds} s and 4 GB: {verdict}); {run(folder, *peer)[1] / cpu:.2f}× {peer_name}",
        flush=True,
    )
    return said


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        here = Path(name)
        measure(here, "the churn table", (), "the first release", (*REPORT, RELEASED), 30)
        write_big_table(here / "big.csv")
        big = ("-p", "dataset", "big.csv", "-p", "target", "y")
        peer = "pandas and one fit of boosted trees"
        said = measure(here, "500,000 rows by 50 columns", big, peer, ("-c", ONE_FIT), 600)
        page = next(here.glob("ours/**/10_*.html")).read_text("utf-8")
        if "Splitting the error" not in said or "of the 500,000 rows are used" not in page:
            raise SystemExit("the big table showed no progress bar, or its page hides the sampling")
