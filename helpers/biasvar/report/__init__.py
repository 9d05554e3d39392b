"""Runs notebooks and publishes them as a site or as handouts. Knows no statistics."""

COLLECT_AFTER = 20_000
"""New objects between two searches for cycles, which by default take a fifteenth of the time."""
