"""The only code that draws. Each function takes arrays or frames and returns a figure."""
