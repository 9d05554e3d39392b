"""Decision trees: how a split is chosen, and how a grown tree is cut back."""
