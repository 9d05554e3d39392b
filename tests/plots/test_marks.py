import pandas as pd

from biasvar.plots import marks, theme


def test_the_table_holds_each_kind_of_mark_and_no_rule():
    fig, (left, right) = theme.figure("Title", columns=2)
    left.set(title="Left", xlabel="depth", ylabel="score")
    left.plot([1, 2], [3, 4], label="test")
    left.axhline(9)
    left.scatter([5], [6])
    right.barh([0], [7], label="bias")
    right.hlines(1, 2, 8)
    right.text(3, 4, "leaf")
    table = marks.table(fig)
    assert table[["panel", "series", "mark", "x", "y"]].to_numpy().tolist() == [
        ["Left", 1, "test", 1, 3],
        ["Left", 1, "test", 2, 4],
        ["Left", 2, "", 5, 6],
        [2, 1, "", 2, 1],
        [2, 1, "", 8, 1],
        [2, 2, "bias", 7, 0],
        [2, 3, "leaf", 3, 4],
    ]
    assert table.loc[0, ["x_axis", "y_axis"]].tolist() == ["depth", "score"]


def test_a_row_of_a_list_has_its_name_and_a_dot_its_cell():
    fig, ax = theme.figure("Title")
    (line,) = ax.plot([5, 7], [0.1, 0.9], "o")
    ax.set(xlim=(3, 11), ylim=(0, 1))
    ax.set_yticks([0, 1], ["first", "second"])
    marks.stand_for(line, pd.DataFrame({"algorithm": ["a", "b"], "target_noise": [0.0, 0.1]}))
    rows = marks.table(fig)[["x", "y", "algorithm"]].to_numpy().tolist()
    assert rows == [[5, "first", "a"], [7, "second", "b"]]
    ax.set_position((0, 0, 0.5, 1))
    assert marks.dots(fig) == [[0.125, 0.9, "a", "", "0", ""], [0.25, 0.1, "b", "", "0.1", ""]]


def test_a_label_may_stand_at_a_category():
    fig, ax = theme.figure("Title")
    ax.bar(["a", "b"], [2, 3])
    ax.text("b", 3, "tallest")
    assert marks.table(fig).iloc[-1][["mark", "x", "y"]].tolist() == ["tallest", 1, 3]
