"""One module per algorithm, in the manner of SRBench's method files. See docs/training.md."""

_EXTRA = 'In a checkout of biasvar, run: pip install ".[train]"'
_FFX = 'Its licence is non-commercial. In a checkout of biasvar, run: pip install ".[ffx]"'
_BUILD = "Build it as https://github.com/{} says (commit {}), and name its environment in --python."
_ELLYN = _BUILD.format("cavalab/ellyn", "cdff25b")

BUILT_IN = {
    "Operon": ("operon", _EXTRA),
    "GP-GOMEA": ("gpgomea", _BUILD.format("marcovirgolin/GP-GOMEA", "6a92cb6")),
    "AFP": ("afp", _ELLYN),
    "AFP_FE": ("afp_fe", _ELLYN),
    "EPLEX": ("eplex", _ELLYN),
    "ITEA": ("itea", _EXTRA),
    "gplearn": ("gplearn", _EXTRA),
    "FFX": ("ffx", _FFX),
    "DSR": ("dsr", _BUILD.format("lacava/deep-symbolic-regression", "41e5a0f")),
    "AIFeynman": ("aifeynman", _BUILD.format("lacava/AI-Feynman", "9ad9683")),
}
"""Each algorithm's module, and where to get its library."""

RUNGS = ("small", "medium", "large", "srbench")
"""The named budgets, in rising order."""
