"""The report, as release 019e8ad laid it out."""
