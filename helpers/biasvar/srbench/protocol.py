"""SRBench's protocol: which rows a run trains on, and which it is tested on."""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from biasvar.srbench.problems import Problem

TEST_ROWS = 10_000

# Stored runs are checked against these rows, so the streams can never change. None of them is 0:
# NumPy ignores trailing zeros in a seed, which would give `problem.sample(n, seed)` the same rows.
TRAIN, TEST, NOISE, SEARCH, STUDY, AUDIT, RESAMPLE = range(1, 8)


@dataclass(frozen=True)
class Split:
    X_train: NDArray[np.float64]
    y_train: NDArray[np.float64]
    X_test: NDArray[np.float64]
    y_test: NDArray[np.float64]


def draw(problem: Problem, noise: float, seed: int, rows: int) -> Split:
    """The data of one run. The noise is relative to the targets' RMS and spares the test set."""
    X_train = problem.sample(rows, (seed, TRAIN))
    X_test = problem.sample(TEST_ROWS, (seed, TEST))
    y_train = problem.truth(X_train)
    rng = np.random.default_rng([zlib.crc32(problem.name.encode()), seed, NOISE])
    y_train += noise * np.sqrt(np.mean(y_train**2)) * rng.standard_normal(rows)
    return Split(X_train, y_train, X_test, problem.truth(X_test))


def library_seed(problem: str, seed: int, search_seed: int) -> int:
    """The algorithm's own seed: independent between problems, training sets and searches."""
    sequence = np.random.SeedSequence([zlib.crc32(problem.encode()), seed, SEARCH, search_seed])
    return int(sequence.generate_state(1)[0] >> 1)
