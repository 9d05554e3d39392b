"""What ``--algorithm`` and ``--python`` name."""

import ast
import os
import shutil
from contextlib import suppress
from pathlib import Path

from biasvar._common.spelling import did_you_mean
from biasvar.training.methods import BUILT_IN, NEED_POSIX
from biasvar.training.worker.method import in_srbench_layout, name_of

__all__ = ["BUILT_IN", "interpreter", "is_trainable", "name_of", "python_named_in", "resolve"]

# Where venv and conda put it. Before Python 3.12, `which` adds no .exe to a path.
_PROGRAMS = ("bin/python", "Scripts/python.exe", "python.exe", "python")


def is_trainable(text: str) -> bool:
    """Whether ``text`` names an algorithm, and not finished runs, which may be in `./Operon`."""
    path = Path(text).expanduser()
    built_in = text.lower() in map(str.lower, BUILT_IN) and not path.exists()
    return built_in or text.endswith(".py") or (path / "regressor.py").exists()


def resolve(algorithm: str) -> str:
    """A built-in algorithm's proper name, or the absolute path of a method file."""
    names = {name.lower(): name for name in BUILT_IN}
    path = Path(algorithm).expanduser().resolve()
    if algorithm.lower() in names:
        if os.name != "posix" and names[algorithm.lower()] in NEED_POSIX:
            raise ValueError(
                f"{names[algorithm.lower()]} needs Linux or macOS; on Windows, use WSL"
            )
        return names[algorithm.lower()]
    if (path / "regressor.py").is_file():
        return str(path / "regressor.py")
    if not algorithm.endswith(".py"):
        choices = ", ".join(BUILT_IN)
        hint = did_you_mean(algorithm, BUILT_IN)
        raise ValueError(f"unknown algorithm {algorithm!r}; use {choices} or a .py file.{hint}")
    if not path.is_file():
        raise ValueError(f"there is no method file {algorithm}")
    # These are exempt, for the files that were written before they were built in.
    taken = names.keys() - {"dsr", "aifeynman", "rils-rols", "bingo"}
    if path.stem.lower() in taken and not in_srbench_layout(str(path)):
        raise ValueError(f"rename {path.name}: its runs would pass for the built-in algorithm's")
    return str(path)


def interpreter(text: str, beside: Path = Path()) -> str:
    """The Python that ``text`` names: a program, or an environment's folder."""
    path = beside / Path(text).expanduser()
    for candidate in (*(path / program for program in _PROGRAMS), path):
        # Not resolved: a virtual environment's Python is a link out of that environment.
        if found := shutil.which(str(candidate.absolute())):
            return found
    if found := shutil.which(text):
        return str(Path(found).absolute())
    raise ValueError(f"{text} is neither a Python program nor an environment that holds one")


def python_named_in(algorithm: str) -> str | None:
    """A method file's ``python = "..."``. The file is not run: it may not run here."""
    if algorithm in BUILT_IN:
        return None
    with suppress(SyntaxError):  # the worker will say so, if its Python agrees
        for statement in ast.parse(Path(algorithm).read_bytes()).body:
            match statement:
                case ast.Assign([ast.Name("python")], ast.Constant(str(text))) | ast.AnnAssign(
                    ast.Name("python"), _, ast.Constant(str(text))
                ):
                    return interpreter(text, Path(algorithm).parent)
    return None
