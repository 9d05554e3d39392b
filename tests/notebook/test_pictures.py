import io

import matplotlib as mpl
import pytest
from matplotlib.figure import Figure

from biasvar.notebook._files import png


@pytest.mark.parametrize("layout", ["constrained", "tight", None])
@pytest.mark.parametrize("habit", [{}, {"figure.autolayout": True}])
def test_a_picture_is_matplotlibs_own_whatever_the_users_settings(layout, habit):
    def figure():
        fig = Figure(layout=layout)
        ax = fig.subplots()
        ax.set(title="a title", ylabel="a label\nof two lines")
        fig.colorbar(ax.imshow([[1, 2], [3, 4]]))
        return fig

    with mpl.rc_context(habit):
        expected = io.BytesIO()
        figure().savefig(expected, format="png", dpi=130, metadata={"Software": None})
        assert png(figure()) == expected.getvalue()
