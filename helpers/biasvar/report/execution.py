"""Run notebooks side by side with papermill, each in a kernel of this interpreter."""

import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import joblib
from jupyter_core.utils import ensure_event_loop, run_sync
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.engines import NBClientEngine
from tqdm import tqdm

from biasvar.report import COLLECT_AFTER, stated
from biasvar.report.kernels import Fork, Kernel, forking
from biasvar.report.selection import Job

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_LONGEST_SILENCE = 30
"""Seconds."""
_SLOWEST = ("04", "11", "09", "08", "12", "10", "06")
"""Notebooks, the slowest first."""
# Or glibc and Arrow return each large array to the system, which costs the study a tenth.
_KEEP_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(2**24),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}
_QUIET = "--IPKernelApp.log_level=ERROR"
# Frozen objects spare a kernel the last search for cycles, at its exit.
_COLLECT_LESS = (
    "--IPKernelApp.code_to_run="
    f"import atexit, gc; gc.set_threshold({COLLECT_AFTER}); "
    "atexit.register(gc.freeze); del atexit, gc"
)


@dataclass
class Run:
    """A notebook that has run, to its end or to its ``failure``."""

    name: str
    notebook: NotebookNode
    folder: Path
    """Holds the figures and tables that it saved."""
    failure: str = ""
    values: Mapping[str, Any] = field(default_factory=dict)
    """The parameters in force."""
    home: Path = Path()
    """The folder that the notebook came from."""


Meanwhile = Callable[[Run], object]


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for one run alone. It holds solutions, so it is never inside an output folder."""
    with tempfile.TemporaryDirectory(prefix="biasvar-", ignore_cleanup_errors=True) as path:
        yield Path(path)


def execute(
    jobs: Sequence[Job],
    scratch: Path,
    workers: int,
    vector: Literal["", "pdf", "svg", "slides"] = "",
    while_loading: Callable[[], object] | None = None,
    meanwhile: Meanwhile | None = None,
) -> list[Run]:
    """Run every job in the user's working folder. ``workers=-1`` uses every core.

    With several workers, two kinds of work use a spare core. ``while_loading`` may be called while
    the kernels' libraries load. ``meanwhile`` gets the first run if it succeeds, as others go on.
    """
    if workers == 0 or workers < -1:
        raise ValueError(f"--jobs must be 1 or more, or -1 for every core, not {workers}")
    cores = joblib.cpu_count()
    workers = min(cores if workers == -1 else workers, len(jobs))
    # Notebooks that each start a thread or a process per core would only slow one another down.
    shared = {"OMP_NUM_THREADS": "1", "LOKY_MAX_CPU_COUNT": str(max(1, cores // 2))}
    environment = shared if workers > 1 else {}
    environment |= {**_KEEP_MEMORY, **os.environ, "BIASVAR_VECTOR": vector}
    runs = []
    # One notebook may run several times, with different parameters.
    for index, job in enumerate(jobs):
        folder = scratch.resolve() / str(index) / job.name
        runs.append(Run(job.name, job.notebook, folder, "", job.values, job.source.parent))
    # On macOS, a process that has loaded these libraries cannot be forked safely.
    forks = sys.platform == "linux" and len(runs) > workers
    with forking(environment) if forks else nullcontext() as fork:
        if fork and while_loading and workers > 1:
            while_loading()
        _run_all(runs, workers, environment, fork, meanwhile if workers > 1 else None)
    return runs


def _run_all(
    runs: Sequence[Run],
    workers: int,
    environment: Mapping[str, str],
    fork: Fork | None,
    meanwhile: Meanwhile | None,
) -> None:
    cells = sum(cell.cell_type == "code" for run in runs for cell in run.notebook.cells)
    stop = threading.Event()

    def after(first: Future[None], work: Meanwhile) -> None:
        first.result()
        if not runs[0].failure and not stop.is_set():
            work(runs[0])

    with (
        _Bar(total=cells, unit="cell", disable=None, leave=False) as bar,
        ThreadPoolExecutor(workers) as pool,
        ThreadPoolExecutor(1) as aside,
    ):
        try:
            order = [runs[0], *sorted(runs[1:], key=_turn)] if workers > 1 else runs
            notebooks = [pool.submit(_run, run, environment, fork, stop, bar) for run in order]
            more = [aside.submit(after, notebooks[0], meanwhile)] if meanwhile else []
            relay = _Relay(runs, bar)
            for future in notebooks + more:
                while wait([future], timeout=0.5).not_done:
                    relay.tell()
                future.result()
        finally:
            stop.set()


def _turn(run: Run) -> int:
    """A slow notebook that started last would leave the other cores idle."""
    number = run.name[:2]
    return _SLOWEST.index(number) if number in _SLOWEST else len(_SLOWEST)


def _progress_file(run: Run) -> Path:
    """Where a long cell says how far it is, since what it prints would go into the page."""
    return run.folder.with_name(".progress")


class _Relay:
    """Passes on what the cells say of their progress. A log, which gets no bar, gets a count."""

    def __init__(self, runs: Sequence[Run], bar: "_Bar") -> None:
        self._runs, self._bar = runs, bar
        self._lines_told = [0] * len(runs)
        self._last_told = time.monotonic()

    def tell(self) -> None:
        news = []
        for index, run in enumerate(self._runs):
            if (file := _progress_file(run)).exists():
                *lines, _unfinished = file.read_text("utf-8", "replace").split("\n")
                news += [f"{run.name}: {line}" for line in lines[self._lines_told[index] :]]
                self._lines_told[index] = len(lines)
        if not news and self._bar.disable and time.monotonic() - self._last_told > _LONGEST_SILENCE:
            news = [f"{self._bar.done} of {self._bar.total} cells have run"]
        for line in news:
            self._bar.write(line, file=sys.stderr)
            self._last_told = time.monotonic()
        self._bar.refresh()


class _Bar(tqdm):  # type: ignore[misc]
    done = 0
    """Unlike ``n``, it counts while the bar is not shown."""

    def count_cell(self, **_: Any) -> None:
        self.done += 1
        self.update()


def _run(
    run: Run, environment: Mapping[str, str], fork: Fork | None, stop: threading.Event, bar: _Bar
) -> None:
    if stop.is_set():
        return
    bar.write(f"{run.name}: running", file=sys.stderr)
    began = time.monotonic()
    run.folder.mkdir(parents=True)
    # Jupyter leaves this thread's loop to the collector, which can end in a stray traceback.
    with scratch() as private, closing(ensure_event_loop()):
        own = {"BIASVAR_OUT": str(run.folder), "BIASVAR_PROGRESS": str(_progress_file(run))}
        kernel = Kernel(private, {**environment, **own}, stop, fork)
        try:
            run.failure = _papermill(run.notebook, kernel, bar)
        finally:
            if kernel.has_kernel:
                run_sync(kernel.shutdown_kernel)(now=stop.is_set())
    _tidy(run.notebook)
    stated.keep_last_claims(run.notebook)
    if not stop.is_set():
        outcome = "FAILED" if run.failure else "ran"
        bar.write(f"{run.name}: {outcome} in {time.monotonic() - began:.0f} s", file=sys.stderr)


def _papermill(notebook: NotebookNode, kernel: Kernel, bar: _Bar) -> str:
    """Run until a cell fails, and return where and why."""
    place, cause = "", ""

    def begin(cell: NotebookNode, cell_index: int) -> None:
        nonlocal place
        place = f"in cell {cell_index + 1} ({cell.source.strip().splitlines()[0]})"

    def fail(execute_reply: Mapping[str, Any], **_: Any) -> None:
        nonlocal cause
        cause = "{ename}: {evalue}".format_map(execute_reply["content"])

    notebook.metadata.setdefault("papermill", {})
    try:
        NBClientEngine.execute_notebook(
            notebook,
            "python3",
            km=kernel,
            progress_bar=False,
            start_timeout=300,
            coalesce_streams=True,
            extra_arguments=[_QUIET, _COLLECT_LESS],
            on_cell_execute=begin,
            on_cell_executed=bar.count_cell,
            on_cell_error=fail,
        )
    except DeadKernelError:
        return f"{place}:\n  Python died; a lack of memory is the usual cause"
    return f"{place}:\n  {cause}" if notebook.metadata.papermill["exception"] else ""


def _tidy(notebook: NotebookNode) -> None:
    """Drop whatever differs between two runs or two machines."""
    notebook.metadata.update(kernelspec=_KERNEL, language_info={"name": "python"})
    if given := notebook.metadata.pop("papermill").get("parameters"):
        notebook.metadata.papermill = {"parameters": given}
    for cell in notebook.cells:
        for key in ("execution", "papermill"):
            cell.metadata.pop(key, None)
        if not cell.metadata.get("tags"):
            cell.metadata.pop("tags", None)
