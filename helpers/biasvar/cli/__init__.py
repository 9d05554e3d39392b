"""The ``biasvar`` command. Each subcommand has a module, which imports its work when it runs."""

import io
import sys

import typer

from biasvar.cli import (
    compare,
    diagnose,
    formulas,
    handout,
    homework,
    init,
    report,
    slides,
    study,
    train,
)
from biasvar.cli._notebooks import PairCommand

app = typer.Typer(
    help="Show where a model's error comes from: bias or variance.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command(cls=PairCommand)(report.report)
app.command(cls=PairCommand)(handout.handout)
app.command(cls=PairCommand)(slides.slides)
app.command()(homework.homework)
app.command()(diagnose.diagnose)
app.command()(formulas.formulas)
app.command()(init.init)
app.command()(study.study)
app.command(context_settings={"allow_extra_args": True})(train.train)
app.command()(compare.compare)


def main() -> None:
    """Run the command. Bad input ends in one line and exit code 1, never in a traceback."""
    # On Windows, redirected output would otherwise get an encoding that lacks signs such as "−".
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="biasvar")
    except (ValueError, OSError) as error:
        sys.exit(f"biasvar: {error}")
