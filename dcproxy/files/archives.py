"""The members of tar and zip archives. A member's name is only ever shown, never used as a path."""

import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import IO

from dcproxy.errors import InputError
from dcproxy.files.file import DiskFile, too_large

MAX_MEMBERS = 200_000
WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype"}
_ZIP_ERRORS = (zipfile.BadZipFile, RuntimeError, OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError)
"""What `zipfile` raises for damage, for a password and for an unknown compression."""

Member = tuple[str, int, IO[bytes] | None]
"""A name, a size and the content, which a folder lacks."""


def is_archive(file: DiskFile) -> bool:
    """Whether the file is a tar or a zip, other than a workbook."""
    with file.open() as stream:
        start = stream.read(512)
    if not start.startswith(b"PK\x03\x04"):
        return start[257:263] in (b"ustar\0", b"ustar ") and b"\0" in start[:257]
    try:
        with _open_zip(file) as archive:
            return WORKBOOK_MEMBERS.isdisjoint(archive.namelist())
    except _ZIP_ERRORS:
        raise InputError(f"{file.name}: the file is truncated or damaged; get a whole copy") from None


def members(file: DiskFile) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each file of an archive: its name and its content in pieces, to be read before the next."""
    with file.open() as stream:
        zipped = stream.read(4) == b"PK\x03\x04"
    room = file.settings.max_unpacked_gb * 1e9
    for count, (name, size, content) in enumerate(_zip_members(file) if zipped else _tar_members(file), 1):
        _check_name(file, name)
        room -= size
        if room < 0:
            raise too_large(file.name, file.settings)
        if count > MAX_MEMBERS:
            raise InputError(f"{file.name}: an archive holds at most {MAX_MEMBERS:,} members")
        if content:
            yield name.removeprefix("./"), _pieces(file, content)


def _check_name(file: DiskFile, name: str) -> None:
    path = PureWindowsPath(name)  # Knows both kinds of slash, and drives.
    if path.anchor or ".." in path.parts or any(character < " " for character in name):
        raise InputError(f"{file.name}: the member {name[:200]!r} has an unsafe name")


def _damaged(file: DiskFile, cause: object) -> InputError:
    return InputError(f"{file.name}: the archive is truncated or damaged: {cause}")


def _pieces(file: DiskFile, content: IO[bytes]) -> Iterator[bytes]:
    try:
        while piece := content.read(1 << 20):
            yield piece
    except (tarfile.TarError, *_ZIP_ERRORS) as error:
        raise _damaged(file, error) from None


def _open_zip(file: DiskFile) -> zipfile.ZipFile:
    if zipfile.is_zipfile(file.path):
        return zipfile.ZipFile(file.path)
    with file.open() as stream:
        return zipfile.ZipFile(io.BytesIO(stream.read()))


def _zip_members(file: DiskFile) -> Iterator[Member]:
    with _open_zip(file) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            try:
                content = None if member.is_dir() else archive.open(member.filename)
            except _ZIP_ERRORS as error:
                raise InputError(f"{file.name}: cannot be unpacked: {error}") from None
            yield member.filename, member.file_size, content


def _tar_members(file: DiskFile) -> Iterator[Member]:
    try:
        with file.open() as stream, tarfile.open(fileobj=stream, mode="r|", bufsize=512) as archive:
            for member in archive:
                if not (member.isfile() or member.isdir()):
                    raise InputError(f"{file.name}: the member {member.name[:200]!r} is a link or a device")
                yield member.name, member.size, archive.extractfile(member)
            # tarfile stops silently at a missing header; a whole archive ends with two empty blocks.
            if stream.read(512) != bytes(512):
                raise _damaged(file, "its end is missing")
            while stream.read(1 << 20):  # The checksum of the compression comes last.
                pass
    except tarfile.TarError as error:
        raise _damaged(file, error) from None
