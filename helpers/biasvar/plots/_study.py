"""An algorithm's name as a label."""

import textwrap

from biasvar.plots import theme


def name(algorithm: object) -> str:
    return theme.literal(textwrap.fill(str(algorithm), 18, max_lines=2, placeholder="…"))
