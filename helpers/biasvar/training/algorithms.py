"""Finding an algorithm's module, and setting its estimator to a budget."""

import hashlib
import importlib
import importlib.util
import json
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

_EXTRA = 'In a checkout of biasvar, run: pip install ".[train]"'
_FFX = 'Its licence is non-commercial. In a checkout of biasvar, run: pip install ".[ffx]"'
_GOMEA = "Build it as https://github.com/marcovirgolin/GP-GOMEA says (commit 6a92cb6)."
_ELLYN = "Build ellyn as https://github.com/cavalab/ellyn says (commit cdff25b)."

BUILT_IN = {
    "Operon": ("operon", _EXTRA),
    "GP-GOMEA": ("gpgomea", _GOMEA),
    "AFP": ("afp", _ELLYN),
    "AFP_FE": ("afp_fe", _ELLYN),
    "EPLEX": ("eplex", _ELLYN),
    "ITEA": ("itea", _EXTRA),
    "gplearn": ("gplearn", _EXTRA),
    "FFX": ("ffx", _FFX),
}


def resolve(algorithm: str) -> str:
    """A built-in algorithm's proper name, or the absolute path of a method file."""
    names = {name.lower(): name for name in BUILT_IN}
    if not algorithm.endswith(".py"):
        if algorithm.lower() not in names:
            choices = ", ".join(BUILT_IN)
            raise ValueError(f"unknown algorithm {algorithm!r}; use {choices} or a .py file")
        return names[algorithm.lower()]
    path = Path(algorithm).expanduser().resolve()
    if not path.is_file():
        raise ValueError(f"there is no method file {algorithm}")
    if path.stem.lower() in names:
        raise ValueError(f"rename {path.name}: its runs would pass for the built-in algorithm's")
    return str(path)


def name_of(algorithm: str) -> str:
    return algorithm if algorithm in BUILT_IN else Path(algorithm).stem


@cache
def load(algorithm: str) -> ModuleType:
    if algorithm in BUILT_IN:
        module, advice = BUILT_IN[algorithm]
        try:
            return importlib.import_module(f"biasvar.training.methods.{module}")
        except ImportError as error:
            raise ValueError(f"{algorithm} is not installed ({error}). {advice}") from error
    path = Path(algorithm)
    spec = importlib.util.spec_from_file_location(f"_biasvar_method_{path.stem}", path)
    assert spec
    assert spec.loader
    method = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))
    spec.loader.exec_module(method)
    if missing := [name for name in ("est", "model") if not hasattr(method, name)]:
        raise ValueError(f"{path.name} must define {' and '.join(missing)}")
    return method


def estimator(algorithm: str, budget: str) -> Any:
    """A fresh estimator. ``budget`` is a key of the module's ``budgets``, or a multiple."""
    from sklearn.base import clone

    method = load(algorithm)
    budgets: dict[str, Any] = {"small": {}} | getattr(method, "budgets", {})
    est = clone(method.est).set_params(**budgets.get(budget, budgets["small"]))
    if budget in budgets:
        return est
    if budget == "srbench" or not hasattr(method, "effort"):
        lacks = "`budgets['srbench']`" if budget == "srbench" else "`effort`"
        raise ValueError(f"{name_of(algorithm)} has no budget {budget}: it does not define {lacks}")
    scaled = max(1, round(float(budget) * est.get_params()[method.effort]))
    return est.set_params(**{method.effort: scaled})


def describe(algorithm: str, budget: str) -> dict[str, str]:
    """What every run of this algorithm records, and what must not change within a campaign."""
    method = load(algorithm)
    settings = estimator(algorithm, budget).get_params()
    if algorithm in BUILT_IN:
        version, dialect = method.version, algorithm
    else:
        digest = hashlib.sha256(Path(algorithm).read_bytes()).hexdigest()[:12]
        version = getattr(method, "version", f"sha256 {digest}")
        dialect = getattr(method, "dialect", "plain")
    return {
        "version": str(version),
        "dialect": dialect,
        "params": json.dumps(settings, sort_keys=True, default=_stable_name),
    }


def _stable_name(value: Any) -> Any:
    """JSON for a setting that has none. ``repr`` would hold an address, new in every process."""
    if hasattr(value, "tolist") and not isinstance(value, type):
        return value.tolist()
    return getattr(value, "__name__", type(value).__name__)
