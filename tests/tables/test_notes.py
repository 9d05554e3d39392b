"""What the reader assumed reaches the notes that notebooks 03, 04 and 10 print."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from biasvar import diagnose, load_table
from biasvar.trees.task import classification_task


@pytest.mark.parametrize(
    "use",
    [
        lambda X, y: classification_task(X, y, max_rows=300, seed=0),
        lambda X, y: diagnose(DecisionTreeClassifier(max_depth=2), X, y, rounds=4, n_jobs=1),
    ],
    ids=["trees", "diagnose"],
)
def test_gaps_and_tickets_are_named(use, tmp_path):
    rows = range(398)
    table = {
        "power": ["?" if row % 70 == 3 else 46 + row / 2 for row in rows],
        "ticket": [113803 + row if row % 4 else f"A/5 {21171 + row}" for row in rows],
        "late": np.random.default_rng(0).integers(0, 2, 398),
    }
    pd.DataFrame(table).to_csv(tmp_path / "table.csv", index=False)
    said = " ".join(use(*load_table(tmp_path / "table.csv", "late")).notes)
    assert "'power', '?' is read as a gap (6 in all)" in said
    assert "'ticket', the values are read as text" in said
