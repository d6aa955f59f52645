"""Finds the files behind a location: a file, a folder, an archive, a URL or standard input."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from itertools import count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from dcproxy.config.build import BuildSettings
from dcproxy.console.progress import Progress, quiet
from dcproxy.errors import InputError
from dcproxy.files.archives import is_archive, members
from dcproxy.files.download import download, public_name
from dcproxy.files.file import DiskFile, too_large

NOTICE = re.compile(r"(.*[-_. ])?(readme|licen[cs]e|copying|notice|changelog)(\.(txt|md|html))?", re.I)


class Opener:
    """Opens locations. What is not yet a file on disk is stored in a scratch folder, until `close`."""

    def __init__(self, settings: BuildSettings, report: Progress) -> None:
        self.settings, self.report = settings, report
        self._warn = cache(report)  # Once, however often a file is read.
        scratch = TemporaryDirectory(prefix="dcproxy-")
        self._paths, self.close = (Path(scratch.name, str(number)) for number in count()), scratch.cleanup
        self.files = cache(self._files)
        """A location is downloaded and unpacked once."""

    def _files(self, location: str) -> list[DiskFile]:
        name = public_name(location)
        if location.lower().startswith(("http://", "https://")):
            found = [self._store(name, download(location, self.report))]
        elif location == "-":
            found = [self._store(name, sys.stdin.buffer)]
        else:
            found = self._on_disk(local_path(location))
        files = [member for file in found for member in self._unpack(file)]
        if not files:
            raise InputError(f"{name}: is empty: it holds no files to read")
        return files

    def _on_disk(self, path: Path) -> list[DiskFile]:
        if path.is_dir():
            inside = (each for each in sorted(path.rglob("*")) if each.is_file())
            data = (each for each in inside if _is_data(each.relative_to(path).as_posix()))
            return [DiskFile(each, str(each), self.settings, self._warn) for each in data]
        if path.is_file():
            return [DiskFile(path, str(path), self.settings, self._warn)]
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        with path.open("rb") as pipe:
            return [self._store(str(path), pipe)]

    def _unpack(self, file: DiskFile) -> list[DiskFile]:
        if not is_archive(file):
            return [file]
        self.report(f"Unpacking {file.name}")
        wanted = ((name, pieces) for name, pieces in members(file) if _is_data(name))
        return [self._store(f"{file.name}/{name}", pieces) for name, pieces in wanted]

    def _store(self, name: str, pieces: Iterable[bytes]) -> DiskFile:
        path = next(self._paths)
        with path.open("wb") as stored:
            for piece in pieces:
                stored.write(piece)
                if stored.tell() > self.settings.max_unpacked_gb * 1e9:
                    raise too_large(name, self.settings)
        return DiskFile(path, name, self.settings, self._warn)


@contextmanager
def open_files(
    location: Path | str, settings: BuildSettings | None = None, report: Progress = quiet
) -> Iterator[list[DiskFile]]:
    """The files at one location, which can be read until the block ends."""
    with closing(Opener(settings or BuildSettings(), report)) as opener:
        yield opener.files(str(location))


def local_path(location: str) -> Path:
    """`~` is the home folder. As in a shell, a `~name` that is no user's stays as it is."""
    return Path(os.path.expanduser(location))  # noqa: PTH111  Path.expanduser raises for those.


def _is_data(name: str) -> bool:
    """False for hidden files, editors' lock and backup files, and the notices that come with a dump."""
    path = PurePosixPath(name)
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
    return not (hidden or name.endswith(("~", ".bak")) or NOTICE.fullmatch(path.name))
