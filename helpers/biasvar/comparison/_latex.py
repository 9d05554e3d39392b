"""A frame of text as a table for the package booktabs."""

import pandas as pd

_AS_TEXT = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    # After a line break, a bracket or a star would be an argument of that break.
    | {sign: f"{{{sign}}}" for sign in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "}
    | {"−": "$-$", "∞": r"$\infty$"}
)


def tabular(frame: pd.DataFrame, bold: str) -> str:
    """``bold`` is the first cell of the row that stands out.

    What a cell has in brackets goes below it in small type, so that the table fits a page.
    """
    gap = r"@{\hspace{0.6em}}r"
    lines = [
        r"{\footnotesize",
        rf"\begin{{tabular}}{{@{{}}l{gap * (frame.shape[1] - 1)}@{{}}}}",
        r"\toprule",
        " & ".join(map(_text, frame.columns)) + r" \\",
        r"\midrule",
    ]
    for row in frame.to_numpy():
        (name, rest), *cells = map(_parted, row)
        name = rf"\textbf{{{name}}}" if row[0] == bold else name
        lines.append(" & ".join([name, *(value for value, _ in cells)]) + r" \\")
        below = [rest, *(ends.strip("()").replace(" to ", "--") for _, ends in cells)]
        if any(below):
            lines.append(" & ".join(rf"{{\scriptsize {text}}}" for text in below) + r" \\[2pt]")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}", ""])


def _parted(cell: object) -> tuple[str, str]:
    head, bracket, rest = str(cell).partition(" (")
    return _text(head), _text(bracket.strip() + rest)


def _text(cell: object) -> str:
    return str(cell).translate(_AS_TEXT)
