"""One JSON request a line in, one JSON reply a line out."""

from __future__ import annotations

import faulthandler
import json
import os
import sys
import warnings
from typing import Any


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    # A library that cannot be loaded is a fault of the installation, and no result of a run.
    try:
        from . import fitting, method

        choice = request["algorithm"], request["budget"], request["timeout"]
        description = method.describe(*choice)
    except ValueError as error:
        return {"refusal": str(error)}
    except Exception as error:
        return {"refusal": f"cannot load {request['algorithm']}: {type(error).__name__}: {error}"}
    if "task" not in request:
        return description
    # This watchdog is a C thread, so it also ends a fit that is stuck inside compiled code.
    faulthandler.dump_traceback_later(request["timeout"], exit=True)
    try:
        return {**description, **fitting.fit(*choice, request["task"])}
    except (Exception, SystemExit) as error:
        return {**description, "failure": f"{type(error).__name__}: {error}"[:500]}
    finally:
        faulthandler.cancel_dump_traceback_later()


def main() -> None:
    # Libraries print, and some open a debugger: keep the pipes for the protocol alone.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, sys.stdin.fileno())
    os.dup2(nothing, sys.stdout.fileno())
    warnings.simplefilter("ignore")
    for line in requests:
        print(json.dumps(_answer(json.loads(line))), file=replies, flush=True)
