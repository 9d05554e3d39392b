"""Results that took long to compute, kept on disk for the next run."""

import hashlib
import pickle
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import filelock
import numpy as np
import scipy

from biasvar._download import cache_dir

Task = TypeVar("Task")
Result = TypeVar("Result")


def cached(
    tasks: Sequence[Task],
    compute: Callable[[Sequence[Task]], Iterable[Result]],
    settings: object,
    files: Sequence[Path],
    enough: Callable[[Result], bool],
) -> list[Result]:
    """The result of each task. ``compute`` sees only those that no earlier call had.

    A result may depend on its task's ``repr``, on that of ``settings``, and on ``files``.
    A kept result that is not ``enough`` is computed again, and replaced.
    """
    method = repr((settings, np.__version__, scipy.__version__)).encode()
    method += b"".join(file.read_bytes() for file in files)
    path = cache_dir() / "cells" / f"{_digest(method)}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    keys = [_digest(repr(task).encode()) for task in tasks]
    with closing(sqlite3.connect(path, timeout=600)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, result BLOB)")
        found = _look_up(store, keys, enough)
        if len(found) < len(set(keys)):
            # Notebooks that run side by side wait for the first, in place of repeating its work.
            with filelock.FileLock(path.with_suffix(".lock")):
                found = _look_up(store, keys, enough)
                missing = {k: task for k, task in zip(keys, tasks, strict=True) if k not in found}
                found |= _add(store, missing, compute)
    return [found[key] for key in keys]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _look_up(
    store: sqlite3.Connection, keys: Iterable[str], enough: Callable[[Result], bool]
) -> dict[str, Result]:
    query = "SELECT key, result FROM results WHERE key = ?"
    with store:
        store.execute("BEGIN")
        rows = [row for key in keys for row in store.execute(query, (key,))]
    return {key: result for key, packed in rows if enough(result := pickle.loads(packed))}


def _add(
    store: sqlite3.Connection,
    tasks: Mapping[str, Task],
    compute: Callable[[Sequence[Task]], Iterable[Result]],
) -> dict[str, Result]:
    if not tasks:
        return {}
    results = dict(zip(tasks, compute(list(tasks.values())), strict=True))
    rows = [(key, pickle.dumps(result)) for key, result in results.items()]
    with store:
        store.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows)
    return results
