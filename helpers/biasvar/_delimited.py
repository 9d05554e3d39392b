"""Tables and run files as people save them: the header, the separator and the decimal mark."""

import csv
from collections.abc import Callable, Sequence
from statistics import mode

HEAD = 200
"""How many lines of a file decide its layout."""

Wanted = Callable[[str], bool]


def _grammar(decimal: str, whole: str) -> str:
    digits = rf"(?:(?:\d+|{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    return f"[-+−]?(?:{digits}|(?i:inf|infinity))"


NUMBER = {
    # The second way to group digits is India's.
    ".": _grammar(".", r"[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}"),
    ",": _grammar(",", r"[1-9]\d{0,2}(?:[.'’ ]\d{3})+"),
}
"""The pattern of a number, by its decimal mark."""


def grouping(decimal: str) -> str:
    """The pattern of what a ``NUMBER`` must lose before Python can read it."""
    return "[" + ",.".replace(decimal, "") + "'’ +]"


def find_layout(lines: Sequence[str], wanted: Wanted, separators: str = "") -> tuple[str, int]:
    """The separator, and the number of rows above the header. See ``find_header``."""
    # A cell may hold a whole model. This is the most that the limit can be on every platform.
    csv.field_size_limit(2**31 - 1)
    # Spaces and colons are common inside cells, so they separate only where nothing else does.
    for group in [separators] if separators else ["\t;|,", " :"]:
        found = {}
        for separator in group:
            rows = csv.reader(lines[:HEAD], delimiter=separator, skipinitialspace=True)
            found[separator] = find_header(list(rows), wanted)
        best = max(found, key=lambda separator: found[separator][0])
        if any(found[best][0][:2]):
            return best, found[best][1]
    return separators[:1] or ",", 0


def find_header(rows: Sequence[Sequence[str]], wanted: Wanted) -> tuple[tuple[int, ...], int]:
    """The evidence for the header, and its index, among rows that may open with titles.

    The header is the row with the most ``wanted`` names, or else the first that is as wide as the
    table. The evidence is the number of those names, whether it is that wide, and how many are.
    """
    filled = {i: [j for j, cell in enumerate(row) if cell.strip()] for i, row in enumerate(rows)}
    widths = [places[-1] + 1 for places in filled.values() if places]
    if not widths:
        return (0, 0, 0), 0
    width = mode(reversed(widths))

    def is_name(cell: str, place: int) -> bool:
        # A number, or a value that recurs down its column, is data, however it is spelt.
        return (
            wanted(cell)
            and any(map(str.isalpha, cell))
            and sum(cell in row[place : place + 1] for row in rows) <= 2
        )

    def evidence(i: int) -> tuple[int, ...]:
        if len(filled[i]) < 2:
            return 0, 0, 0
        wide = width > 1 and len(filled[i]) >= width - 1 and not rows[i][0].startswith("# ")
        return sum(is_name(rows[i][j], j) for j in filled[i]), wide, widths.count(width)

    top = max(filled, key=evidence)
    return evidence(top), top
