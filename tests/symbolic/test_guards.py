import numpy as np
import pytest
import sympy

from biasvar.symbolic import parse
from biasvar.symbolic.guards import without_idle_guards


@pytest.mark.parametrize(("rows", "guards"), [([1.0, 2.0], 0), ([0.0, 2.0], 1)])
def test_only_the_guards_that_act_on_the_rows_stay(rows, guards):
    model, X = parse("((1/x_0)+(1/(x_0+1)))", ["a"], "AFP"), np.array(rows)[:, None]
    assert len(model.to_sympy().atoms(sympy.Piecewise)) == 2
    lean = without_idle_guards(model, X)
    assert len(lean.to_sympy().atoms(sympy.Piecewise)) == guards
    np.testing.assert_array_equal(lean.predict(X), model.predict(X))


@pytest.mark.parametrize(("rows", "guards"), [([-1.0, 2.0], 0), ([0.0, 2.0], 1)])
def test_a_shifted_division_is_plain_unless_it_divides_by_zero(rows, guards):
    model, X = parse("(3.0p/x0)", ["a"], "GP-GOMEA"), np.array(rows)[:, None]
    lean = without_idle_guards(model, X)
    assert len(lean.to_sympy().atoms(sympy.Piecewise)) == guards
    np.testing.assert_allclose(lean.predict(X), model.predict(X), rtol=2e-6)
