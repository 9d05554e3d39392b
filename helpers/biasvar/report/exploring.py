"""The explorer's place in the site: the studies that pages offer, and the dots that lead to it."""

import gzip
import json
import pickle
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from biasvar._common.outputs import Content
from biasvar.report.execution import NotebookRun
from biasvar.report.search import Entry

if TYPE_CHECKING:
    from biasvar.explorer import Catalogue

NAME = "explorer"
_CATALOGUE = "catalogue.json"


def prepare(runs: Sequence[NotebookRun], workers: int) -> dict[str, Content]:
    """The data of the studies that ``runs`` gave to ``explorer.offer``, by name in the site."""
    offers = [run.folder.with_name(f"{run.folder.name}.offer") for run in runs]
    if not (offers := [offer for offer in offers if offer.exists()]):
        return {}
    # The study's libraries take seconds to import, and most reports need none of them.
    from biasvar import explorer

    studies = [study for offer in offers for study in pickle.loads(offer.read_bytes())]
    folder = offers[0].with_name(NAME)
    catalogue = explorer.write(studies, folder, workers)
    (folder / _CATALOGUE).write_text(json.dumps(asdict(catalogue)), "utf-8")
    return {f"{NAME}/{file.name}": file for file in folder.iterdir()}


def read_catalogue(out: Path) -> "Catalogue | None":
    if not (path := out / NAME / _CATALOGUE).exists():
        return None
    from biasvar.explorer import Catalogue

    return Catalogue(**json.loads(path.read_bytes()))


def dots(files: Path, catalogue: "Catalogue | None") -> dict[str, Any]:
    """For each figure, how many dots it has ``drawn``, and those that are ``linked``.

    A linked dot is x, y, algorithm, problem, noise and budget. It stands for exactly one of the
    page's experiments, and the explorer has that experiment from the same runs.
    """
    if not catalogue or not (files / "study.json").exists():
        return {}
    on_the_page = set(map(tuple, json.loads((files / "study.json").read_bytes())))
    explored = set(map(tuple, catalogue.keys_with_errors))
    matches = defaultdict(list)
    for experiment in on_the_page:
        # A figure of one budget need not name it.
        for budget in {experiment[3], ""}:
            matches[*experiment[:3], budget].append(experiment)
    leads_to = {
        key: one[:4] for key, (one, *more) in matches.items() if not more and one in explored
    }
    found = {}
    for path in sorted(files.glob("dots/*.gz")):
        drawn = json.loads(gzip.decompress(path.read_bytes()))
        keys = [(x, y, tuple(key)) for x, y, *key in drawn]
        if linked := [(x, y, *leads_to[key]) for x, y, key in keys if key in leads_to]:
            found[path.stem] = {"drawn": len(drawn), "linked": linked}
    return found


def entries(catalogue: "Catalogue") -> list[Entry]:
    """What the search finds: each algorithm, and each problem by its name or its formula."""
    algorithms = dict.fromkeys(experiment[0] for experiment in catalogue.cells)
    found = [
        ("algorithm", name, "The formulas that this algorithm found for each problem.")
        for name in algorithms
    ]
    found += [("problem", *pair) for pair in catalogue.formulas.items()]
    return [
        Entry(
            address=f"{NAME}.html#{urlencode({key: name})}",
            page="Study explorer",
            heading=name,
            text=text,
        )
        for key, name, text in found
    ]
