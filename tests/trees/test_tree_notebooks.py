"""Notebooks 03 and 04 on a user's own table."""

import numpy as np
import papermill
import pytest
from sklearn.datasets import load_wine

from biasvar._paths import NOTEBOOKS

QUICK = {"03": {"n_splits": 2}, "04": {"n_repeats": 2, "n_sets": 2, "bag_size": 2}}


def run(number, tmp_path, **parameters):
    (path,) = NOTEBOOKS.glob(f"{number}_*.ipynb")
    notebook = papermill.execute_notebook(
        path,
        tmp_path / "out.ipynb",
        QUICK[number] | parameters,
        cwd=tmp_path,
        progress_bar=False,
        request_save_on_cell_execute=False,
    )
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert {output.output_type for output in outputs} == {"display_data"}
    return "\n".join(output.data.get("text/markdown", "") for output in outputs)


@pytest.mark.parametrize("number", QUICK)
def test_a_small_table_with_three_classes_and_a_stray_one(number, tmp_path):
    X, y = load_wine(return_X_y=True, as_frame=True)
    table = X.rename(columns={"proline": "cost $ per $"})
    table["Grape"] = np.array(["*a*", "b $1$", "<c>"])[y]
    table.loc[:1, "Grape"] = "stray"
    table.to_csv(tmp_path / "wine.csv", sep=";", decimal=",", index=False)
    prose = run(number, tmp_path, dataset="wine.csv", target="grape", read_options={"decimal": ","})
    assert "140 training rows and 36 test rows" in prose
    assert "left out: stray (2)" in prose
    assert "macro F1" in prose
    assert "nan" not in prose.split()


def test_a_regression_target_is_sent_to_notebook_10(tmp_path):
    with pytest.raises(papermill.PapermillExecutionError, match="Notebook 10"):
        run("03", tmp_path, dataset="concrete")
