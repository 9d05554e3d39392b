"""The statistics, as release 019e8ad named them."""
