"""The kernels that run the notebooks: this interpreter, in a new process for each notebook."""

import asyncio
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning.local_provisioner import LocalProvisioner

_LONGEST_SOCKET_PATH = 90
# Without the working folder, where a file of the user's could hide a library.
_SERVE = (
    "import sys; sys.path = [place for place in sys.path if place];"
    "from biasvar.report._template import serve; serve()"
)

Fork = Callable[[list[str], Mapping[str, str]], int]
"""Starts a kernel with these arguments and this environment, and returns its process id."""


class Kernel(AsyncKernelManager):
    """This interpreter, apart from the user's own kernels and IPython start-up files."""

    def __init__(
        self,
        private: Path,
        environment: Mapping[str, str],
        stop: threading.Event,
        fork: Fork | None,
    ):
        super().__init__(
            kernel_name="python3",
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(private / "kernel.json"),
        )
        self._environment = {**environment, "IPYTHONDIR": str(private)}
        self._stop = stop
        self._channels: list[Any] = []
        socket = private / "socket"
        # Two runs that start at once can pick the same free port; socket files cannot collide.
        if os.name == "posix" and len(os.fsencode(socket)) <= _LONGEST_SOCKET_PATH:
            self.transport, self.ip = "ipc", str(socket)
        if fork:
            self.provisioner = _Forker(fork, kernel_spec=self.kernel_spec, parent=self)

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        await super().start_kernel(**options, env=self._environment)

    def client(self, **options: Any) -> Any:
        self._channels.append(super().client(**options))
        return self._channels[-1]

    async def _async_is_alive(self) -> bool:
        """Papermill asks every second, so this is how Ctrl-C reaches its thread."""
        return not self._stop.is_set() and await super()._async_is_alive()

    async def _async_interrupt_kernel(self) -> None:
        """A shutdown begins with this, and a kernel that is still replying would log an error."""

    async def shutdown_kernel(self, **options: Any) -> None:  # type: ignore[override]
        for client in self._channels:
            client.stop_channels()
        await super().shutdown_kernel(**options)


@contextmanager
def forking(environment: Mapping[str, str]) -> Iterator[Fork]:
    """Fork kernels from one process, which saves each the second or two of its imports."""
    requests, theirs = multiprocessing.Pipe()
    command = [sys.executable, "-c", _SERVE, str(theirs.fileno())]
    with theirs:
        template = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            env=environment,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    one_at_a_time = threading.Lock()

    def fork(arguments: list[str], own: Mapping[str, str]) -> int:
        with one_at_a_time:
            requests.send((arguments, own))
            return int(requests.recv())

    with template, requests:
        yield fork


class _Forker(LocalProvisioner):
    """Jupyter's way to start and watch a kernel, for one that is not our own child."""

    def __init__(self, fork: Fork, **traits: Any) -> None:
        super().__init__(**traits)
        self._fork = fork

    async def launch_kernel(self, cmd: list[str], **options: Any) -> Any:
        self.pid = self._fork(cmd[cmd.index("-f") :], options["env"])
        return self.connection_info

    @property
    def has_process(self) -> bool:
        return self.pid is not None

    async def poll(self) -> int | None:
        return None if Path(f"/proc/{self.pid}").exists() else 0

    async def wait(self) -> int:
        while await self.poll() is None:
            await asyncio.sleep(0.02)
        self.pid = None
        return 0

    async def send_signal(self, signum: int) -> None:
        if self.pid:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signum)

    async def kill(self, restart: bool = False) -> None:
        await self.send_signal(signal.SIGKILL)

    async def terminate(self, restart: bool = False) -> None:
        await self.send_signal(signal.SIGTERM)
