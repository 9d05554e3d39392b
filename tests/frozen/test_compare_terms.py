import io

import numpy as np
import pandas as pd
import pytest
from biasvar.plots.estimators import compare_terms

from biasvar.resampling import intervals


@pytest.mark.parametrize(
    ("loss", "panels"),
    [
        ("squared", ["error", "squared_bias", "variance"]),
        ("zero_one", ["error", "bias", "net_variance"]),
    ],
)
def test_bars_and_whiskers_show_the_terms_in_the_order_given(loss, panels):
    rng = np.random.default_rng(0)
    models = {
        name: intervals(rng.integers(2, size=(5, 20)), np.ones(20), loss)
        for name in ("tree", r"cost $\x per $")
    }
    fig = compare_terms(pd.concat(models), r"$\x $", r"$\x $")
    fig.savefig(io.BytesIO(), format="png")
    for ax, term in zip(fig.axes, panels, strict=True):
        expected = pd.DataFrame(terms.loc[term] for terms in models.values())
        assert [bar.get_width() for bar in ax.patches] == pytest.approx(list(expected.estimate))
        whiskers = np.array(ax.collections[0].get_segments())[:, :, 0]
        np.testing.assert_allclose(whiskers, expected[["low", "high"]], atol=1e-12)
