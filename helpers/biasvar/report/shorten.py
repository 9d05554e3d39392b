"""A cell's code without the statements that only word, draw or save a result."""

import ast
import re
from collections.abc import Iterator


def shorten(source: str) -> str:
    try:
        statements = ast.parse(source).body
    except SyntaxError:  # IPython's own syntax, such as a magic.
        return source
    lines = dict(enumerate(source.split("\n"), start=1))
    for shown, placeholder in _showing(statements, nested=False):
        first, last = shown.lineno, shown.end_lineno or shown.lineno
        # Column offsets count bytes.
        before = lines[first].encode()[: shown.col_offset]
        after = lines[last].encode()[shown.end_col_offset :].strip()
        if before.strip() or after[:1] not in (b"", b"#"):
            continue  # It shares a line with other code.
        for number in range(first, last + 1):
            del lines[number]
        if placeholder:
            lines[first] = before.decode() + "..."
    kept = "\n".join(line for _, line in sorted(lines.items()))
    return re.sub(r"\n{4,}", "\n\n\n", kept).strip()


def _showing(block: list[ast.stmt], nested: bool) -> Iterator[tuple[ast.stmt, bool]]:
    """The statements to drop, and whether ``...`` must stand in so that a branch is not empty."""
    empties = nested and all(map(_only_shows, block))
    for statement in block:
        if _only_shows(statement):
            yield statement, empties and statement is block[0]
        elif isinstance(statement, ast.If | ast.For):
            yield from _showing(statement.body, nested=True)
            yield from _showing(statement.orelse, nested=not _is_elif(statement))


def _is_elif(statement: ast.If | ast.For) -> bool:
    return any(other.col_offset == statement.col_offset for other in statement.orelse)


def _only_shows(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("page"), method))):
            return method in ("say", "figure", "table", "save", "require")
        case ast.If() | ast.For():
            return all(map(_only_shows, [*statement.body, *statement.orelse]))
    return False
