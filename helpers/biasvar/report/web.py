"""What the site and the slides share: templates, assets, and the script for moving figures."""

from functools import cache
from pathlib import Path

import jinja2
import vl_convert
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from biasvar._templates import templates_in
from biasvar.report.prose import TEMPLATES

ASSETS = Path(__file__).parent / "assets"


def templates() -> jinja2.Environment:
    environment = templates_in(TEMPLATES)
    lexer, formatter = PythonLexer(), HtmlFormatter(nowrap=True)
    environment.filters["python"] = lambda source: highlight(source, lexer, formatter)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


@cache
def vega() -> str:
    """Vega, Vega-Lite and ``vegaEmbed``, from the installed ``vl-convert-python``."""
    bundle = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    # In a function, so that its many short names stay out of the page's own scripts.
    return f"(() => {{\n{bundle}\n}})();\n"
