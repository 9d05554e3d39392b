"""A module per question that a notebook asks of the runs. Each lists its names in ``__all__``."""

__all__ = [
    "claims",
    "harder",
    "likeness",
    "published",
    "regions",
    "rounding",
    "scope",
    "searches",
    "slices",
]
