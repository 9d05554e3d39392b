"""The output folder: private scratch space, whole files, and what to do with failures."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import nbformat
from filelock import FileLock
from nbformat import NotebookNode

from biasvar._paths import ROOT
from biasvar.report.execution import Run


@contextmanager
def scratch(out: Path) -> Iterator[Path]:
    """A folder for one run alone. It is inside ``out``, so that a rename can publish from it."""
    for kept in ("notebooks", "figures", "data"):
        if out.resolve().is_relative_to(ROOT / kept):
            raise ValueError(f"--out {out} is inside biasvar's own {kept}; choose another folder")
    if out.exists() and not out.is_dir():
        raise ValueError(f"--out {out} is a file; give a folder")
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".run-", dir=out, ignore_cleanup_errors=True) as path:
        yield Path(path)


def lock(out: Path) -> FileLock:
    """Held while publishing, so that two runs take turns."""
    return FileLock(out / ".lock")


def write(path: Path, content: bytes | str | NotebookNode) -> None:
    """Replace ``path`` in one step: a reader sees the old file or the new, never a part."""
    if isinstance(content, NotebookNode):
        content = nbformat.writes(content) + "\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    partial.write_bytes(content.encode() if isinstance(content, str) else content)
    partial.replace(path)


def move(new: Path, home: Path) -> None:
    """Put a folder from the scratch space in its place. The old one goes with that space."""
    home.parent.mkdir(exist_ok=True)
    if home.exists():
        home.rename(new.with_name(f".old-{new.name}"))
    new.rename(home)


def keep_failures(runs: Sequence[Run], out: Path) -> list[str]:
    """Save each partial notebook, drop those of earlier runs, and describe the failures."""
    messages = []
    for run in runs:
        partial = out / "failed" / f"{run.name}.ipynb"
        if run.failure:
            write(partial, run.notebook)
            messages.append(f"{run.name} failed {run.failure}\n  The partial notebook: {partial}")
        elif partial.exists():
            partial.unlink()
            if not any(partial.parent.iterdir()):
                partial.parent.rmdir()
    return messages
