"""The check of a notebook's parameters, from inside the running notebook."""

from contextlib import suppress
from typing import Any

import numpy as np

from biasvar._parameters import Parameter, ParameterError, check_names, declared
from biasvar.notebook._page import Page
from biasvar.notebook.exercises import digest


def start(number: str, namespace: dict[str, Any], **limits: tuple[float, float]) -> Page:
    """Begin a notebook, given its ``globals()``.

    Papermill passes on any name and most values as text. This refuses a name that the notebook
    does not declare, and converts each value in ``namespace`` to its declared type.
    ``limits``, such as ``noise=(0, 10)``, hold for a number or for each item of a list.
    """
    known: dict[str, Parameter] = {}
    injected: list[str] = []
    # IPython keeps the source of every cell that has run. The last is the one that calls us.
    for source in namespace.get("In", [])[:-1]:
        with suppress(SyntaxError):
            found = declared(source)
            if found.keys() >= known.keys() and any(one.type for one in found.values()):
                # The parameters cell. In a live session it may run again, after an edit.
                known, injected = found, []
            elif known and source.startswith("# Parameters\n"):
                injected = [name for name in found if not name.startswith("PAPERMILL_")]
    check_names(injected, known, f"notebook {number}")
    for name, parameter in known.items():
        if name in namespace:
            namespace[name] = parameter.convert(namespace[name])
    for name, (low, high) in limits.items():
        if not all(low <= value <= high for value in np.ravel(namespace[name])):
            raise ParameterError(f"{name} must be from {low:,} to {high:,}, not {namespace[name]}")
    return Page(number, _parameters=digest([namespace.get(name) for name in known]))
