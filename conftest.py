import gc

from biasvar.report.refresh import pin_arithmetic

# The method files and one script import algorithms' libraries, and nbgrader runs the homework.
collect_ignore_glob = [
    "tests/training/aifeynman_steps.py",
    "*/training/methods/*",
    "*/training/worker/*",
    "*/homework/sets/*",
    "*/__main__.py",
]


def pytest_collection_finish():
    """Spare the garbage collector the libraries and the collected tests."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_configure(config):
    """nbval must compute as `make notebooks` did."""
    if config.getoption("nbval", False):
        pin_arithmetic(config.rootpath)
