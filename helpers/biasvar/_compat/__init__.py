"""What only the notebook copies of earlier releases import.

``biasvar._compat.a.b`` is the twin of ``biasvar.a.b``: it holds the names that an earlier release
had there and this one has not. The module itself may be gone. A twin is imported only when one of
its names is asked for, so today's code never loads any.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

_TWINS = Path(__file__).parent


class _Loader:
    """Runs today's module, if there is one, and lets its twin answer for the names it lacks."""

    def __init__(self, today: Any) -> None:
        self._today = today

    def __getattr__(self, name: str) -> Any:
        return getattr(self._today, name)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if self._today:
            self._today.exec_module(module)

        def from_twin(name: str) -> Any:
            if not name.startswith("__"):
                twin = import_module(__name__ + module.__name__.removeprefix("biasvar"))
                # A twin's own submodules must not pass for the modules that they are twins of.
                found = getattr(twin, name, twin)
                if not (isinstance(found, ModuleType) and found.__name__.startswith(__name__)):
                    return found
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        vars(module)["__getattr__"] = from_twin


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> Any:
        package, *parts = name.split(".")
        if package != "biasvar" or not parts:
            return None
        twin = _TWINS.joinpath(*parts)
        is_package = (twin / "__init__.py").is_file()
        if not is_package and not twin.with_suffix(".py").is_file():
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None, is_package=is_package)
        spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder())
