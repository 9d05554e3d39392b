"""The script that draws moving figures, taken from the installed ``vl-convert-python``."""

from functools import cache

import vl_convert


@cache
def script() -> str:
    """Vega, Vega-Lite and ``vegaEmbed``."""
    bundle = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    # In a function, so that its many short names stay out of the page's own scripts.
    return f"(() => {{\n{bundle}\n}})();\n"
