"""Which data does a page show, and can it answer the study's questions?"""

from biasvar.srbench.runs import budgets, sources
from biasvar.srbench.stats.intervals import MIN_PROBLEMS
from biasvar.srbench.stats.measures import MIN_RUNS, complete_blocks
from biasvar.srbench.study import Study

__all__ = ["caveat", "data_name", "shortfalls"]


def data_name(study: Study) -> str:
    """Each source with its budget, for a figure's credit. An algorithm may have only one budget."""
    runs = study.runs[["source", "algorithm", "budget"]].drop_duplicates()
    for algorithm, own in runs.groupby("algorithm")["budget"]:
        if own.nunique() > 1:
            choices = ", ".join(filter(None, [*budgets.in_order(own), budgets.TOP]))
            raise ValueError(f"{algorithm} has several budgets; set budget to one of {choices}")
    names = []
    for source, own in runs.groupby("source", sort=False):
        *lower, top = budgets.in_order(own["budget"])
        named = top and source != sources.name_of("small-budget")
        others = "; ".join(
            f"{', '.join(sorted(own['algorithm'][own['budget'] == budget]))}: {budget or 'none'}"
            for budget in lower
        )
        names.append(f"{source}{f' at budget {top}' * bool(named)}{f' ({others})' * bool(lower)}")
    return " and ".join(names)


def caveat(study: Study) -> str:
    """The budget of the runs, and how they differ from SRBench's. Empty if they name no budget."""
    name = data_name(study)
    return study.caveat if name == study.name else f"This page shows {name}. {study.caveat}".strip()


def shortfalls(study: Study) -> list[str]:
    """What a reader must be told before any comparison of its algorithms, as plain text."""
    cells = study.cells
    if cells.empty:
        raise ValueError("the source has no usable model; `biasvar study` lists the reasons")
    found = list(filter(None, [caveat(study)]))
    blocks = complete_blocks(cells[cells["n_models"] >= MIN_RUNS])
    problems = blocks["dataset"].nunique()
    if problems < MIN_PROBLEMS:
        found.append(
            f"This data is too small to compare algorithms. That takes {MIN_PROBLEMS} problems on "
            f"which two of them have {MIN_RUNS} models each, and it has {problems}."
        )
    if 0 < len(blocks) < len(cells):
        found.append(
            f"Only {len(blocks):,} of {len(cells):,} cells enter the comparisons over all noise "
            "levels. The rest have too few models, or lack another algorithm's cell beside them."
        )
        if left_out := sorted(set(cells["algorithm"]) - set(blocks["algorithm"])):
            found.append(f"These comparisons leave out {', '.join(left_out)}.")
    return found
