"""Model strings of symbolic regression algorithms, read without ``eval``."""

from biasvar.symbolic._model import Model
from biasvar.symbolic._parser import parse

__all__ = ["Model", "parse"]
