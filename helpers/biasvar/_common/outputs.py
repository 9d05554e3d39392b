"""The one way in which a command writes: it replaces only its own files, while they are unchanged.

A folder's record of them is ``.biasvar/written.json``.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, TypedDict

from filelock import BaseFileLock, FileLock

from biasvar._common.paths import ROOT

Audience = Literal["anyone", "students", "teacher"]
"""A teacher's files hold solutions, so they never share a folder with the students'."""
Content = bytes | str | Path
"""A path stands for the bytes of that file."""

_RECORD = Path(".biasvar", "written.json")
_SHARED = "assets/"
"""The site and the slides write the same files there."""


class _FileRecord(TypedDict):
    command: str
    audience: Audience
    digests: list[str]


class Outputs:
    """The files that ``command`` keeps in ``folder``. Names are relative, with forward slashes.

    Call ``check`` before any work, and ``write`` after it. For one file, give its parent.
    """

    def __init__(self, folder: Path, command: str, audience: Audience = "anyone") -> None:
        self.folder = folder.expanduser()
        self.command = command
        self.audience = audience

    def check(self, *names: str) -> None:
        """Refuse unless all that lies at or under ``names`` may be replaced. Writes nothing."""
        self._check_folder()
        self._check_files(file for name in names for file in self._files_at(name))
        self._check_audience()

    def write(self, files: Mapping[str, Content], clear: Iterable[str] = ()) -> None:
        """Write ``files``, and remove this command's other files at or under the ``clear`` names.

        It refuses as ``check`` does, before it changes anything.
        """
        self._check_folder()
        with self.lock:
            stale = {name for place in clear for name in self.written(place)} - files.keys()
            self.check(*files, *stale)
            for name in files:
                if (self.folder / name).is_dir():
                    raise ValueError(f"{self.folder / name} is a folder; move it away")
            record = _read(self.folder)
            contents = {name: _as_bytes(content) for name, content in files.items()}
            # Both versions count as ours for now, so that a run that is killed can be repeated.
            for name, content in contents.items():
                earlier = record[name]["digests"] if name in record else []
                digests = [*earlier, _digest(content)]
                record[name] = _FileRecord(
                    command=self.command, audience=self.audience, digests=digests
                )
            self._replace(_RECORD, json.dumps(record).encode())
            for name in stale:
                self._remove(Path(name))
                del record[name]
            for name, content in contents.items():
                self._replace(Path(name), content)
                del record[name]["digests"][:-1]
            self._replace(_RECORD, json.dumps(record, indent=0, sort_keys=True).encode())

    def written(self, place: str) -> list[str]:
        """The files at or under ``place`` that this command wrote, and that are still there."""
        return sorted(
            name
            for name, entry in _read(self.folder).items()
            if entry["command"] == self.command
            and Path(name).is_relative_to(place)
            and (self.folder / name).is_file()
        )

    @cached_property
    def lock(self) -> BaseFileLock:
        """Hold it from reading a file to writing it back, so that two runs take turns."""
        (self.folder / _RECORD.parent).mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / _RECORD.with_name("lock"))

    def _check_folder(self) -> None:
        for kept in ("notebooks", "figures", "data"):
            if self.folder.resolve().is_relative_to(ROOT / kept):
                raise ValueError(f"{self.folder} is in biasvar's own {kept}; choose another folder")
        _check_way_to(self.folder)

    def _files_at(self, name: str) -> Iterator[str]:
        path = self.folder / name
        _check_way_to(path.parent)
        if not path.is_dir():
            if os.path.lexists(path):
                yield name
            return
        for file in sorted(path.rglob("*")):
            # Hidden files are a file manager's or an editor's. No command writes or removes one.
            hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            if not hidden and not file.is_dir():
                yield file.relative_to(self.folder).as_posix()

    def _check_files(self, names: Iterable[str]) -> None:
        record = _read(self.folder)
        for name in names:
            path, entry = self.folder / name, record.get(name)
            step = "Move or delete it, or write to another place."
            if entry is None or path.is_symlink():
                raise ValueError(
                    f"{path} is in the way, and biasvar has no record of writing it. {step}"
                )
            if _digest(path.read_bytes()) not in entry["digests"]:
                raise ValueError(f"{path} has changed since biasvar wrote it. {step}")
            if entry["command"] != self.command and not name.startswith(_SHARED):
                raise ValueError(f"{path} was written by `biasvar {entry['command']}`. {step}")

    def _check_audience(self) -> None:
        """A folder is shared with all that is inside it."""
        here = self.folder.resolve()
        if self.audience == "teacher":
            for folder in (here, *here.parents):
                if _file_for("students", folder):
                    raise ValueError(
                        f"{folder} holds files for students, and this would put solutions "
                        "among them; choose a place outside that folder"
                    )
        if self.audience == "students":
            for record in here.rglob(_RECORD.as_posix()):
                if file := _file_for("teacher", record.parents[1]):
                    raise ValueError(
                        f"{file} was written with the solutions, and students would get it "
                        f"with {self.folder}; choose another folder"
                    )

    def _replace(self, name: Path, content: bytes) -> None:
        """In one step: a reader sees the old file or the new, and never a part."""
        partial = self.folder / _RECORD.with_name("partial")
        partial.write_bytes(content)
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        partial.replace(self.folder / name)

    def _remove(self, name: Path) -> None:
        (self.folder / name).unlink()
        with suppress(OSError):  # The first folder that is not empty.
            for parent in name.parents[:-1]:
                (self.folder / parent).rmdir()


def _check_way_to(folder: Path) -> None:
    nearest = next(one for one in (folder, *folder.absolute().parents) if one.exists())
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is a file; give a folder")
    if not os.access(nearest, os.W_OK):
        raise ValueError(f"you may not write in {nearest}; choose another folder")


def _read(folder: Path) -> dict[str, _FileRecord]:
    try:
        record: dict[str, _FileRecord] = json.loads((folder / _RECORD).read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError:
        raise ValueError(
            f"{folder / _RECORD} is damaged; delete it and the files that biasvar wrote there"
        ) from None
    return record


def _file_for(audience: Audience, folder: Path) -> Path | None:
    names = (name for name, entry in _read(folder).items() if entry["audience"] == audience)
    return next((folder / name for name in sorted(names) if (folder / name).exists()), None)


def _as_bytes(content: Content) -> bytes:
    if isinstance(content, Path):
        return content.read_bytes()
    return content.encode() if isinstance(content, str) else content


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
