"""Run notebooks side by side, each in a kernel of this interpreter."""

import asyncio
import os
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

import joblib
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from tqdm import tqdm

from biasvar.report.selection import Job

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_LONGEST_SOCKET_PATH = 90
# Or glibc returns each large array to the system, and the study spends a tenth of its time on that.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**24), "MALLOC_TRIM_THRESHOLD_": str(2**26)}


@dataclass
class Run:
    """A notebook that has run, to its end or to its ``failure``."""

    name: str
    notebook: NotebookNode
    folder: Path
    """Holds the figures and tables that it saved."""
    failure: str = ""


Spare = Callable[[Sequence[Run]], object]


def execute(
    jobs: Sequence[Job],
    scratch: Path,
    workers: int,
    vector: bool | Literal["svg"] = False,
    spare: Spare | None = None,
) -> list[Run]:
    """Run every job in the user's working folder. ``workers=-1`` uses every core.

    ``spare`` is work for the first worker that has no notebook left. It gets the runs that have
    succeeded by then, and is not called if all have ended.
    """
    if workers == 0 or workers < -1:
        raise ValueError(f"--jobs must be 1 or more, or -1 for every core, not {workers}")
    workers = min(joblib.cpu_count() if workers == -1 else workers, len(jobs))
    # Notebooks that each start a thread per core would only slow one another down.
    environment = {"OMP_NUM_THREADS": "1"} if workers > 1 else {}
    environment |= _KEEP_MEMORY
    environment |= {**os.environ, "BIASVAR_VECTOR": "pdf" if vector is True else vector or ""}
    # One notebook may run several times, with different parameters.
    homes = (scratch.resolve() / str(i) for i in count())
    runs = [Run(job.name, job.notebook, next(homes) / job.name) for job in jobs]
    asyncio.run(_run_all(runs, workers, environment, spare))
    return runs


async def _run_all(
    runs: Sequence[Run], workers: int, environment: Mapping[str, str], spare: Spare | None
) -> None:
    slots, ended = asyncio.Semaphore(workers), set()
    cells = sum(cell.cell_type == "code" for run in runs for cell in run.notebook.cells)

    async def one(run: Run, bar: tqdm) -> None:
        async with slots:
            bar.write(f"{run.name}: running", file=sys.stderr)
            began = time.monotonic()
            await _run(run, environment, bar)
            ended.add(run.folder)
            outcome = "FAILED" if run.failure else "done"
            bar.write(f"{run.name}: {outcome} in {time.monotonic() - began:.0f} s", file=sys.stderr)

    async def last(work: Spare) -> None:
        async with slots:
            if len(ended) < len(runs):
                good = [run for run in runs if run.folder in ended and not run.failure]
                await asyncio.to_thread(work, good)

    with tqdm(total=cells, unit="cell", disable=None, leave=False) as bar:
        async with asyncio.TaskGroup() as group:
            for run in runs:
                group.create_task(one(run, bar))
            if spare:
                group.create_task(last(spare))


async def _run(run: Run, environment: Mapping[str, str], bar: tqdm) -> None:
    run.folder.mkdir(parents=True)
    _clear(run.notebook)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as private:
        kernel = _kernel(Path(private))
        client = NotebookClient(
            run.notebook, kernel, record_timing=False, startup_timeout=300, coalesce_streams=True
        )
        client.extra_arguments = ["--IPKernelApp.log_level=ERROR"]
        client.reset_execution_trackers()
        # A folder of its own keeps the user's IPython start-up files out of the report.
        own = {"BIASVAR_OUT": str(run.folder), "IPYTHONDIR": private}
        interrupted = True
        try:
            await client.async_start_new_kernel(env={**environment, **own})
            await client.async_start_new_kernel_client()
            run.failure = await _run_cells(client, bar)
            interrupted = False
        finally:
            if client.kc is not None:
                client.kc.stop_channels()
            if kernel.has_kernel:
                await kernel.shutdown_kernel(now=interrupted)


async def _run_cells(client: NotebookClient, bar: tqdm) -> str:
    """Run until a cell fails, and return where and why."""
    for index, cell in enumerate(client.nb.cells):
        try:
            await client.async_execute_cell(cell, index, client.code_cells_executed + 1)
        except CellExecutionError as error:
            cause = f"{error.ename}: {error.evalue}"
        except DeadKernelError:
            # nbclient reports Ctrl-C as a dead kernel too.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None
            cause = "Python died; a lack of memory is the usual cause"
        else:
            bar.update(cell.cell_type == "code")
            continue
        return f"in cell {index + 1} ({cell.source.strip().splitlines()[0]}):\n  {cause}"
    return ""


def _kernel(private: Path) -> AsyncKernelManager:
    # With no folders to search, python3 is this interpreter and never a kernel the user installed.
    kernel = AsyncKernelManager(
        kernel_name="python3",
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
        connection_file=str(private / "kernel.json"),
    )
    socket = private / "socket"
    # Two runs that start at once can pick the same free port; socket files cannot collide.
    if os.name == "posix" and len(os.fsencode(socket)) <= _LONGEST_SOCKET_PATH:
        kernel.transport, kernel.ip = "ipc", str(socket)
    return kernel


def _clear(notebook: NotebookNode) -> None:
    """Drop earlier outputs, and whatever differs between two runs or two machines."""
    notebook.metadata.update(kernelspec=_KERNEL, language_info={"name": "python"})
    for cell in notebook.cells:
        for key in ("execution", "papermill"):
            cell.metadata.pop(key, None)
        if not cell.metadata.get("tags"):
            cell.metadata.pop("tags", None)
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
