"""``biasvar study``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from biasvar.srbench import Study

_LISTED = 5


def study(
    source: Annotated[
        list[str],
        Argument(
            metavar="SOURCE...", help="large-budget, small-budget, ladder, srbench or a path."
        ),
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The CSV file to write.")] = Path("study.csv"),
    points: Annotated[
        int, Option(help="Points per problem at which models are compared.")
    ] = 10_000,
    seed: Annotated[int, Option(help="The seed of those points.")] = 0,
    jobs: Annotated[int, Option(help="Processes; -1 uses every core.")] = -1,
    budget: Annotated[str, Option(help="Keep only this budget.", show_default="all")] = "",
) -> None:
    """Write bias and variance per algorithm, problem, noise level and budget.

    The status of every input row goes beside it, into a file that ends in .runs.csv.
    """
    from biasvar._outputs import Outputs
    from biasvar._spreadsheet import csv_text
    from biasvar.srbench import load_study

    out = out.expanduser()
    if out.is_dir():
        raise ValueError(f"--out {out} is a folder; give a file name such as study.csv")
    audit, files = out.with_suffix(".runs.csv"), Outputs(out.parent, "study")
    files.check(out.name, audit.name)
    result = load_study(source, points=points, seed=seed, n_jobs=jobs, budget=budget)
    _print_statuses(result)

    runs = csv_text(result.runs.drop(columns=["symbolic_model", "own_test_rows", "by_position"]))
    if result.cells.empty:
        files.write({audit.name: runs})
        raise ValueError(f"no usable model; {audit} gives the reason for each row")
    files.write({audit.name: runs, out.name: csv_text(result.cells)})
    print(f"Wrote {len(result.cells):,} cells to {out}, and each run's status to {audit}")
    if result.caveat:
        print(result.caveat)


def _print_statuses(result: "Study") -> None:
    unused = result.unused()
    for status, count in result.statuses()[["status", "runs"]].itertuples(index=False):
        print(f"{count:>8,}  {status}")
        reasons = unused[unused["status"].eq(status)].groupby("detail", sort=False)
        for detail, rows in list(reasons)[:_LISTED]:
            first = rows.iloc[0]
            print(f"{'':10}{len(rows):,} × {detail} (first: {first.source}, {first.row})")
        if reasons.ngroups > _LISTED:
            print(f"{'':10}and {reasons.ngroups - _LISTED:,} more reasons")
    notes = result.runs[result.runs["detail"].ne("")].drop(unused.index, errors="ignore")
    for (algorithm, detail), count in notes.value_counts(["algorithm", "detail"])[:_LISTED].items():
        print(f"{algorithm}: {detail} in {count:,} run(s)")
    if dropped := (result.cells["points_dropped"] > 0).sum():
        print(f"{dropped:,} cell(s) leave out a few points at which a model is not finite")
