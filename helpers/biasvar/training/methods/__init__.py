"""One module per algorithm, in the manner of SRBench's method files. See docs/training.md."""
