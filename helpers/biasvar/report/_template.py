"""The process from which ``kernels`` forks its kernels. It imports their libraries once."""

import gc
import importlib
import os
import signal
import sys
from multiprocessing.connection import Connection

_LIBRARIES = (
    *("biasvar.notebook", "biasvar.plots.study", "biasvar.study_page"),
    *("matplotlib.pyplot", "sklearn.ensemble", "sklearn.pipeline"),
)


def serve() -> None:
    """For each request, fork a kernel that answers with its process id. End when requests do."""
    requests = Connection(int(sys.argv[1]))
    # The libraries read these as they are imported. A kernel ends when this process does.
    os.environ.setdefault("MPLBACKEND", "module://matplotlib_inline.backend_inline")
    os.environ["JPY_PARENT_PID"] = str(os.getpid())
    gc.disable()
    import numpy as np
    from ipykernel.kernelapp import IPKernelApp

    for name in _LIBRARIES:
        importlib.import_module(name)
    gc.freeze()
    gc.enable()
    # Or a kernel that has ended would linger, and seem alive.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        try:
            arguments, environment = requests.recv()
        except EOFError:
            return
        if os.fork() == 0:
            break

    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.environ.update(environment)
    np.random.seed()  # noqa: NPY002 (or all kernels would draw the same unseeded numbers)
    with requests:
        requests.send(os.getpid())
    IPKernelApp.launch_instance(arguments)
