"""``make notebooks``: run the committed notebooks in place, and renew their figures."""

import sys
import tempfile
from pathlib import Path

from biasvar.report import folder
from biasvar.report.execution import execute
from biasvar.report.selection import find, plan


def refresh(notebooks: Path, figures: Path) -> list[str]:
    """Describe the notebooks that failed. They and their figures stay as they were."""
    jobs = plan(find([str(notebooks.resolve())]), {})
    with tempfile.TemporaryDirectory() as scratch:
        runs = execute(jobs, Path(scratch), workers=-1)
        for job, run in zip(jobs, runs, strict=True):
            if run.failure:
                continue
            folder.write(job.source, run.notebook)
            for old in figures.glob(f"{run.name.partition('_')[0]}_*.png"):
                old.unlink()
            for new in run.folder.glob("figures/*.png"):
                folder.write(figures / new.name, new.read_bytes())
    return [f"{run.name} failed {run.failure}" for run in runs if run.failure]


if __name__ == "__main__":
    sys.exit("\n".join(refresh(*map(Path, sys.argv[1:]))) or None)
