import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from biasvar.srbench import load_problems, protocol
from biasvar.symbolic import parse
from biasvar.training import algorithms, isolation, options
from biasvar.training.worker.method import load

PACKAGES = {"Operon": "pyoperon", "gplearn": "gplearn", "ITEA": "itea", "FFX": "ffx"}
PACKAGES |= {"GP-GOMEA": "pyGPGOMEA", "AFP": "ellyn", "AFP_FE": "ellyn", "EPLEX": "ellyn"}
PACKAGES |= {"DSR": "dsr", "AIFeynman": "aifeynman", "AIFeynman-whole": "aifeynman"}
PACKAGES |= {"RILS-ROLS": "rils_rols", "Bingo": "bingo", "Operon-Pareto": "pyoperon"}
DEFAULTS = {"names": ["operon"], "problems": ["feynman_*"], "noise": ["0"], "seeds": "0"}
DEFAULTS |= {"search_seeds": "0", "rows": 500, "budget": "small", "timeout": None}


def python_with(name):
    """Such as BIASVAR_PYTHON_DSR, for a library that has an environment of its own."""
    python = os.environ.get(f"BIASVAR_PYTHON_{PACKAGES[name].upper()}")
    if not python and importlib.util.find_spec(PACKAGES[name]) is None:
        pytest.skip(f"{PACKAGES[name]} is not installed")
    return python


@pytest.mark.parametrize("name", [one for one in algorithms.BUILT_IN if one != "AIFeynman-whole"])
def test_the_printed_model_has_the_librarys_own_error(name):
    problem = load_problems()["feynman_I_10_7"]
    request = {"algorithm": name, "budget": "0.3", "timeout": 300, "rows": 100}
    request |= {"python": python_with(name)}
    request |= {"problem": problem.name, "noise": 0.01, "seed": 3, "search_seed": 0}
    run, again = isolation.run_isolated(request), isolation.run_isolated(request)
    data = protocol.draw(problem, 0.01, 3, 100)
    values = parse(run["symbolic_model"], problem.variables, run["dialect"]).predict(data.X_test)
    assert np.mean((values - data.y_test) ** 2) == pytest.approx(run["mse_test"], rel=0.01)
    assert run["r2_test"] > 0.5
    # ellyn seeds itself from the clock, and AIFeynman's limits are seconds.
    if PACKAGES[name] not in ("ellyn", "aifeynman"):
        assert again["symbolic_model"] == run["symbolic_model"]


def test_the_whole_of_aifeynman_prints_the_model_that_it_predicts_with():
    problem = load_problems()["feynman_I_10_7"]
    request = {"algorithm": "AIFeynman-whole", "python": python_with("AIFeynman-whole")}
    request |= {"problem": problem.name, "noise": 0, "seed": 0, "search_seed": 0}
    run = isolation.run_isolated(request | {"budget": "small", "rows": 500, "timeout": 3600})
    data = protocol.draw(problem, 0, 0, 500)
    values = parse(run["symbolic_model"], problem.variables, run["dialect"]).predict(data.X_test)
    assert np.mean((values - data.y_test) ** 2) == pytest.approx(
        run["mse_test"], rel=0.01, abs=1e-12
    )


def test_our_faster_steps_of_aifeynman_give_the_packages_own_results(tmp_path):
    python = python_with("AIFeynman") or sys.executable
    ours = Path(algorithms.__file__).with_name("methods") / "_aifeynman_speed.py"
    script = Path(__file__).with_name("aifeynman_steps.py")
    subprocess.run([python, script, ours], cwd=tmp_path, check=True)
    theirs, faster = json.loads((tmp_path / "steps.json").read_text(encoding="utf-8"))
    assert faster["weights"] == theirs["weights"]
    np.testing.assert_allclose(faster["scores"], theirs["scores"], atol=0.01)
    np.testing.assert_allclose(faster["directions"], theirs["directions"], atol=1e-5)


def test_aifeynmans_brute_force_finds_a_product_of_powers_exactly():
    request = {"algorithm": "AIFeynman", "python": python_with("AIFeynman"), "budget": "medium"}
    request |= {"problem": "feynman_I_14_4", "noise": 0, "seed": 0, "search_seed": 0}
    run = isolation.run_isolated(request | {"rows": 500, "timeout": 600})
    # Its polynomials have two decimals, so only the search can come this close to k*x**2/2.
    assert run["mse_test"] < 1e-18


@pytest.mark.parametrize(
    ("name", "advice"),
    [("Operon", r"\.\[train\]"), ("FFX", "non-commercial"), ("EPLEX", "cavalab/ellyn")],
)
def test_a_missing_library_says_where_to_get_it(name, advice, monkeypatch):
    monkeypatch.setitem(sys.modules, PACKAGES[name], None)
    with pytest.raises(ValueError, match=f"{name} is not installed.*{advice}"):
        load(name)


def test_a_broken_method_file_stops_the_command_before_anything_is_stored(biasvar, tmp_path):
    (tmp_path / "mine.py").write_text("est = None")
    process = biasvar("train", "--algorithm", tmp_path / "mine.py", "--out", tmp_path / "runs")
    assert process.communicate()[1].strip() == "biasvar: mine.py must define model"
    assert process.returncode == 1
    assert not (tmp_path / "runs").exists()


def test_options_take_lists_ranges_and_patterns():
    chosen = {"names": ["operon,ITEA", "Operon"], "problems": ["Feynman_I_6_*"], "seeds": "0-2, 7"}
    campaign = options.campaign(**DEFAULTS | chosen | {"noise": ["0, 1e-2"], "budget": "1.0"})
    assert campaign.algorithms == ["Operon", "ITEA"]
    assert campaign.problems == ["feynman_I_6_2", "feynman_I_6_2a", "feynman_I_6_2b"]
    assert (campaign.seeds, campaign.noise_levels) == ([0, 1, 2, 7], [0, 0.01])
    assert campaign.budget == "small"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"names": ["Eureqa"]}, "unknown algorithm 'Eureqa'"),
        ({"names": ["nowhere.py"]}, "no method file"),
        ({"problems": ["feynman_I_122"]}, "mean .feynman_I_12_2"),
        ({"noise": ["-0.1"]}, "0 or more"),
        ({"noise": ["10%"]}, "--noise takes numbers"),
        ({"seeds": "5-2"}, "--seeds takes"),
        ({"seeds": "0-99999"}, "the limit is 2,000,000"),
        ({"rows": 1}, "rows must be"),
        ({"budget": "huge"}, "--budget must be"),
    ],
)
def test_bad_options_name_their_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        options.campaign(**DEFAULTS | change)
