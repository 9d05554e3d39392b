"""The script that draws moving figures, taken from the installed ``vl-convert-python``."""

from functools import cache

import vl_convert


@cache
def script() -> str:
    """Vega, Vega-Lite and ``vegaEmbed``. JupyterLab has Vega-Lite 5 too."""
    # In a function, so that its many short names stay out of the page's own scripts.
    return f"(() => {{\n{vl_convert.javascript_bundle(vl_version='5.21')}\n}})();\n"
