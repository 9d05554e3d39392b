import ast
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasvar.report.shorten import shorten


@pytest.mark.parametrize(
    ("source", "short"),
    [
        ("x = 1\npage.say(\n    x\n)  # why", "x = 1"),
        ("x = 1\nif x:\n    page.say(x)\nelse:\n    page.save(x)", "x = 1"),
        ("if a:\n    x = 1\n    page.figure(x)", "if a:\n    x = 1"),
        ("if a:\n    page.say(a)\nelse:\n    x = 1", "if a:\n    ...\nelse:\n    x = 1"),
        ("if a:\n    x = 1\nelif b:\n    page.say(b)", "if a:\n    x = 1"),
        ("for é in a:\n    x = é\n    page.say('é')", "for é in a:\n    x = é"),
        ("x = 1; page.say(x)", "x = 1; page.say(x)"),
        ("page.say('é'); x = 1", "page.say('é'); x = 1"),
        ("%time page.say(1)", "%time page.say(1)"),
    ],
)
def test_only_the_showing_of_results_is_left_out(source, short):
    assert shorten(source) == short


def _branches(blocks):
    def write(heads, bodies):
        pairs = zip(heads, bodies, strict=False)
        return [line for head, body in pairs for line in [head, *(f"    {s}" for s in body)]]

    heads = st.sampled_from(
        [
            ["if x % 2:"],
            ["if x % 2:", "else:"],
            ["if x % 2:", "elif x % 3:"],
            ["if x % 2:", "elif x % 3:", "else:"],
            ["for _ in range(2):"],
        ]
    )
    statement = st.builds(write, heads, st.tuples(blocks, blocks, blocks)) | blocks
    return st.lists(statement, min_size=1, max_size=3).map(lambda s: [a for b in s for a in b])


SIMPLE = st.sampled_from([["x += 1"], ["x *= 3"], ["page.say(x)"], ["page.save(", "x)"]])


@given(st.recursive(SIMPLE, _branches, max_leaves=12).map("\n".join))
def test_the_short_code_computes_the_same_and_shows_nothing(source):
    whole, short = {"x": 2, "page": Mock()}, {"x": 2}
    for code, names in (source, whole), (shorten(source), short):
        exec(code, names)  # noqa: S102 (the code is generated above)
    assert short["x"] == whole["x"]
    assert "page" not in ast.dump(ast.parse(shorten(source)))
