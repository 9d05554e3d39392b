"""The trees, as release 019e8ad laid them out."""
