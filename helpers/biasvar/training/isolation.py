"""Run fits in child processes, so that a crash or a hang costs one run and not the campaign.

The children are plain subprocesses, because a Dask worker is a daemon, and ``multiprocessing``
lets no daemon have children.
"""

import atexit
import contextlib
import json
import os
import queue
import subprocess
import sys
import time
from typing import Any

# GP-GOMEA leaks memory, and starting a child takes a second or two.
_FITS_PER_CHILD = 300
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class _Child:
    def __init__(self) -> None:
        self.fits = 0
        # In a session of its own, so that Ctrl-C does not look like a fit that crashed.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "biasvar.training.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ONE_THREAD,
            text=True,
            start_new_session=True,
        )

    def ask(self, request: dict[str, Any]) -> str:
        """The reply, or an empty string if the child died."""
        assert self.process.stdin
        assert self.process.stdout
        self.fits += 1
        with contextlib.suppress(OSError):
            print(json.dumps(request), file=self.process.stdin, flush=True)
        return self.process.stdout.readline()

    def stop(self) -> None:
        _children.discard(self)
        self.process.kill()
        with contextlib.suppress(OSError, ValueError):
            self.process.communicate()


_children: set[_Child] = set()
_idle: queue.SimpleQueue[_Child] = queue.SimpleQueue()


def run_isolated(request: dict[str, Any]) -> dict[str, Any]:
    """A child's reply to ``request``, or a ``failure`` that says how the child ended."""
    try:
        child = _idle.get_nowait()
    except queue.Empty:
        child = _Child()
        _children.add(child)
    start = time.monotonic()
    reply = child.ask(request)
    if not reply:
        code = child.process.wait()
        child.stop()
        if time.monotonic() - start >= request["timeout"] and code == 1:
            return {"failure": f"no result after {request['timeout']:g} seconds"}
        return {"failure": f"the process crashed with exit code {code}"}
    if child.fits < _FITS_PER_CHILD:
        _idle.put(child)
    else:
        child.stop()
    return dict(json.loads(reply))


@atexit.register
def stop_children() -> None:
    while not _idle.empty():
        _idle.get().stop()
    for child in list(_children):
        child.process.kill()
