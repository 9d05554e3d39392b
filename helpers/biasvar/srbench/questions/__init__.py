"""A module per question that a notebook asks of the runs. Each lists its names in ``__all__``."""

__all__ = [
    "budgets",
    "claims",
    "harder",
    "likeness",
    "overfitting",
    "published",
    "regions",
    "restarts",
    "rounding",
    "scope",
    "searches",
    "slices",
    "solutions",
]
