"""The study explorer's data: every cell of a source, ready to show, in a file per problem."""

from biasvar.explorer._catalogue import Catalogue, write

__all__ = ["Catalogue", "write"]
