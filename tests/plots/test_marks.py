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
