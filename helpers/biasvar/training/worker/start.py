"""Run as a script, this serves fits without importing biasvar."""

import importlib
import sys
from pathlib import Path
from types import ModuleType

if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    sys.path[:] = [folder for folder in sys.path if Path(folder).resolve() != here]
    package = sys.modules["_biasvar_training"] = ModuleType("_biasvar_training")
    package.__path__ = [str(here.parent)]
    importlib.import_module("_biasvar_training.worker.serve").main()
