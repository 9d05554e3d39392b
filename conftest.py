from biasvar.report.refresh import pin_arithmetic


def pytest_configure(config):
    """nbval must compute as `make notebooks` did."""
    if config.getoption("nbval", False):
        pin_arithmetic(config.rootpath)
