"""The only code that draws. A function returns a figure, whose label is its alt text."""
