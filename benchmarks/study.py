"""How the study's time and memory grow with the models and with the points."""

import resource
import sys

import pandas as pd
from _pair import peak_megabytes, timed

from biasvar.srbench import cache
from biasvar.srbench.runs import sources

RUNS = sources.load_runs("small-budget").query("status == ''")


def copies(runs, count):
    """The same cells under other names: more of equal work."""
    renamed = [runs.assign(algorithm=runs["algorithm"] + f" {k}") for k in range(count)]
    return pd.concat(renamed, ignore_index=True)


def measure(runs, points):
    def work():
        return cache.compute(runs, points, seed=0, n_jobs=1)

    return peak_megabytes(work), timed(work)[1]


def growth():
    few = RUNS[RUNS["dataset"].isin(sorted(set(RUNS["dataset"]))[::40])]
    few = few[few["target_noise"].eq(0.1)]
    memory, seconds = measure(few, 10_000)
    print(f"study of {len(few)} models on 10,000 points: {seconds:.2g} s, peak {memory:.0f} MB")
    for what, runs, points in (("models", copies(few, 10), 10_000), ("points", few, 100_000)):
        more_memory, more_seconds = measure(runs, points)
        print(
            f"ten times the {what}: {more_seconds / seconds:.1f}× the time (goal: 10× at most), "
            f"{more_memory / memory:.1f}× the memory",
            flush=True,
        )


def full_size(models=46_400):
    """As many models as SRBench's ten algorithms have, in one process."""
    runs = copies(RUNS, -(-models // len(RUNS))).head(models)
    seconds = timed(lambda: cache.compute(runs, 10_000, seed=0, n_jobs=1))[1]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"study of {models:,} models: {seconds:.0f} s, peak {megabytes:.0f} MB (goal: 2,000)")


if __name__ == "__main__":
    growth()
    full_size()
