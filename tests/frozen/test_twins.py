import subprocess
import sys

import pytest


def test_a_moved_module_is_found_under_its_old_name():
    from biasvar.srbench.run_files import read

    from biasvar.srbench import sources
    from biasvar.srbench.runs import run_files
    from biasvar.srbench.runs import sources as todays

    assert read is run_files.read
    assert sources.load_runs is todays.load_runs


def test_a_name_that_never_existed_is_still_an_error():
    with pytest.raises(ImportError, match="wobble"):
        from biasvar.srbench.sources import wobble  # noqa: F401


def test_todays_code_does_not_load_the_twins_of_modules():
    code = "import sys, biasvar.srbench.study; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "biasvar.srbench.runs.audit" in loaded
    assert "biasvar._compat.srbench.audit" not in loaded
