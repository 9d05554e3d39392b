"""The folder that ``biasvar train`` writes. docs/run-files.md describes the format.

A finished run is first a small file of its own, and later joins the Parquet file of its algorithm
and seed. Every file appears by an atomic rename, so a kill at any moment leaves a valid folder.
"""

import json
import os
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

FORMAT_VERSION = 1
KEY = ("algorithm", "dataset", "target_noise", "random_state", "search_seed")
SCHEMA = pa.schema(
    {
        "algorithm": pa.string(),
        "dataset": pa.string(),
        "target_noise": pa.float64(),
        "random_state": pa.int64(),
        "search_seed": pa.int64(),
        "feature_noise": pa.float64(),
        "data_group": pa.string(),
        "true_model": pa.string(),
        "symbolic_model": pa.string(),
        "model_size": pa.int64(),
        **{f"{m}_{part}": pa.float64() for part in ("train", "test") for m in ("mse", "mae", "r2")},
        "process_time": pa.float64(),
        "time_time": pa.float64(),
        "failure": pa.string(),
        "dialect": pa.string(),
        "version": pa.string(),
        "params": pa.string(),
        "budget": pa.string(),
        "rows": pa.int64(),
        "format_version": pa.int64(),
    }
)

Run = dict[str, Any]


def key(run: Run) -> tuple[Any, ...]:
    return tuple(run[column] for column in KEY)


def holds_runs(folder: Path) -> bool:
    """Whether ``folder`` is one algorithm's part of a campaign."""
    return any(folder.glob("seed-*.parquet")) or any(folder.glob("pending/*.run"))


def folder_of(home: Path, budget: str) -> Path:
    """Where an algorithm's runs at ``budget`` go. Its first budget has its folder to itself."""
    further = home / f"budget-{budget}"
    taken = any(run["budget"] != budget for run in read(home))
    return further if taken or holds_runs(further) else home


def read(folder: Path) -> list[Run]:
    """Every run in one algorithm's folder. Safe while a campaign is writing to it."""
    # Pending runs first: one that is merged meanwhile then turns up in its Parquet file.
    runs = list(_pending(folder).values())
    for shard in sorted(folder.glob("seed-*.parquet")):
        runs += _read_shard(shard)
    return sorted({key(run): run for run in runs}.values(), key=key)


def add(folder: Path, run: Run) -> None:
    name = "_".join(map(str, key(run)[1:]))
    text = json.dumps(dict.fromkeys(SCHEMA.names) | run | {"format_version": FORMAT_VERSION})
    _write(folder / "pending" / f"{name}.run", lambda path: path.write_text(text, "utf-8"))


def merge(folder: Path) -> None:
    """Move the pending runs into the Parquet files."""
    pending = _pending(folder)
    by_seed = defaultdict(list)
    for run in pending.values():
        by_seed[run["random_state"]].append(run)
    for seed, new in by_seed.items():
        shard = folder / f"seed-{seed}.parquet"
        runs = {key(run): run for run in new + (_read_shard(shard) if shard.exists() else [])}
        _write_shard(shard, sorted(runs.values(), key=key))
    for path in pending:
        path.unlink()


def _pending(folder: Path) -> dict[Path, Run]:
    runs = {}
    for path in folder.glob("pending/*.run"):
        try:
            runs[path] = _checked(json.loads(path.read_bytes()), path)
        except FileNotFoundError:
            continue
        except json.JSONDecodeError as error:
            raise ValueError(f"{path} is damaged; delete it to train that run again") from error
    return runs


def _read_shard(path: Path) -> list[Run]:
    try:
        table = pq.ParquetFile(path).read()
    except pa.ArrowInvalid as error:
        raise ValueError(f"{path} is damaged; delete it to train its runs again") from error
    return [_checked(run, path) for run in table.to_pylist()]


def _checked(run: Run, path: Path) -> Run:
    if run.get("format_version") != FORMAT_VERSION:
        raise ValueError(
            f"{path} has format version {run.get('format_version')}, and this biasvar reads "
            f"version {FORMAT_VERSION}: upgrade biasvar"
        )
    return run


def _write_shard(shard: Path, runs: list[Run]) -> None:
    table = pa.Table.from_pylist(runs, SCHEMA)
    options = {"compression": "zstd", "compression_level": 19, "write_statistics": False}
    _write(shard, lambda path: pq.write_table(table, path, use_dictionary=False, **options))


def _write(path: Path, write: Callable[[Path], object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    write(partial)
    with partial.open("ab") as file:
        os.fsync(file.fileno())
    partial.replace(path)
