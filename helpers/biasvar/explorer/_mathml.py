"""The LaTeX of ``typeset.latex`` as MathML, and no other.

A study has tens of thousands of formulas. Pandoc and latex2mathml would each take about a minute,
and their long sums would not wrap.
"""

import html
import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"\\(?:operatorname|mathit|mathrm|text|begin|end)\{[^}]*\}|\\(?:left|right).|\\[a-z]+|\\."
    r"|[\d.]+|\S"
)
_GREEK = "alpha beta gamma delta epsilon theta kappa mu rho sigma chi omega pi infty cdots"
_LETTERS = dict(zip(_GREEK.split(), "αβγδϵθκμρσχωπ∞⋯", strict=True))
_SIGNS = {"-": "−", r"\cdot": "⋅", r"\times": "×", r"\le": "≤", r"\ge": "≥", r"\ne": "≠"}
_SIGNS |= {r"\land": "∧", r"\lor": "∨"} | {sign: html.escape(sign) for sign in "+=<>,"}
_ENDS = {"}", r"\right)", r"\right|", r"\end{cases}"}


def mathml(latex: str) -> str:
    """An element for each term of a sum, so that a line can break between them."""
    terms: list[list[str]] = [[]]
    for item in _row(iter(_TOKEN.findall(latex))):
        if item in ("<mo>+</mo>", "<mo>−</mo>") and terms[-1]:
            terms.append(["<mrow></mrow>"])  # Without it, the sign would be spaced as a prefix.
        terms[-1].append(item)
    return "<wbr>".join(f'<math displaystyle="true">{"".join(term)}</math>' for term in terms)


def _row(tokens: Iterator[str]) -> list[str]:
    """The elements up to the end of the group."""
    items: list[str] = []
    for token in tokens:
        if token in _ENDS:
            break
        if token in ("^", "_"):
            tag = "msup" if token == "^" else "msub"
            items[-1] = f"<{tag}>{items[-1]}{_element(next(tokens), tokens)}</{tag}>"
        else:
            items.append(_element(token, tokens))
    return items


def _element(token: str, tokens: Iterator[str]) -> str:
    match token:
        case "{":
            return f"<mrow>{''.join(_row(tokens))}</mrow>"
        case r"\frac":
            above, below = (_element(next(tokens), tokens) for _ in range(2))
            return f"<mfrac>{above}{below}</mfrac>"
        case r"\sqrt":
            return f"<msqrt>{_element(next(tokens), tokens)}</msqrt>"
        case r"\left(" | r"\left|":
            left, right = "()" if token[-1] == "(" else "||"
            inner = "".join(_row(tokens))
            return f"<mrow><mo>{left}</mo><mrow>{inner}</mrow><mo>{right}</mo></mrow>"
        case r"\begin{cases}":
            rows = "".join(_row(tokens))
            return f"<mrow><mo>{{</mo><mtable><mtr><mtd>{rows}</mtd></mtr></mtable></mrow>"
    return _leaf(token)


def _leaf(token: str) -> str:
    if token in _SIGNS:
        return f"<mo>{_SIGNS[token]}</mo>"
    if token[0].isdigit():
        return f"<mn>{token}</mn>"
    command, _, name = token.removesuffix("}").partition("{")
    match command:
        case r"\,":
            return '<mspace width="0.17em"></mspace>'
        case "(" | ")":
            return f'<mo stretchy="false">{token}</mo>'
        case "&":
            return "</mtd><mtd>"
        case r"\\":
            return "</mtd></mtr><mtr><mtd>"
        case r"\mathit":
            return f'<mi class="name">{html.escape(name)}</mi>'
    return f"<mi>{html.escape(name or _LETTERS.get(token[1:], token))}</mi>"
