"""``biasvar init``."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from biasvar._paths import NOTEBOOKS


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="Created if it does not exist.")],
) -> None:
    """Copy the notebooks into a folder, to work on. No file is ever overwritten."""
    folder = folder.expanduser()
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; give a folder")
    folder.mkdir(parents=True, exist_ok=True)
    copied = 0
    for notebook in sorted(NOTEBOOKS.glob("*.ipynb")):
        try:
            with (folder / notebook.name).open("xb") as copy:
                copy.write(notebook.read_bytes())
            copied += 1
        except FileExistsError:
            print(f"Kept your {notebook.name}")
    print(f"Copied {copied} notebook(s) to {folder}")
