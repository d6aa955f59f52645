"""Saves the page's changes to files, and takes them back."""

import os
import shutil
import tempfile
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from dcproxy.config.charset import encoding_of
from dcproxy.errors import InputError

_MOST_STEPS = 100


class Step(NamedTuple):
    description: str
    file: Path
    before: str
    after: str
    reverse: Callable[[str], str | None]
    """Takes the change out of a text that someone has edited since. None if they changed that very edit."""


class History:
    def __init__(self) -> None:
        self._steps: deque[Step] = deque(maxlen=_MOST_STEPS)

    @property
    def last(self) -> str:
        """What `undo` would take back. Empty if there is nothing."""
        return self._steps[-1].description if self._steps else ""

    def save(self, step: Step) -> None:
        if step.after != step.before:
            _replace(step.file, step.before, step.after)
            self._steps.append(step)

    def undo(self) -> str:
        if not self._steps:
            raise InputError("there is nothing to undo")
        step = self._steps[-1]
        now = text_of(step.file)
        if (earlier := step.before if now == step.after else step.reverse(now)) is None:
            self._steps.pop()
            raise InputError(f"that edit was changed in {step.file} since, so it stays as it is there")
        _replace(step.file, now, earlier)
        return self._steps.pop().description


def text_of(file: Path) -> str:
    """Empty if the file does not exist yet."""
    data = file.read_bytes() if file.exists() else b""
    return data.decode(encoding_of(data))


def _replace(file: Path, old: str, new: str) -> None:
    """A reader sees all of the old text or all of the new, even after a crash. Links and permissions stay."""
    file = file.resolve()
    if not file.exists():
        file.touch()
    with tempfile.TemporaryDirectory(prefix=f".{file.name}-", dir=file.parent) as folder:
        with (draft := Path(folder, file.name)).open("wb") as stream:
            stream.write(new.encode())
            stream.flush()
            os.fsync(stream.fileno())
        shutil.copymode(file, draft)
        if text_of(file) != old:
            raise InputError(f"{file} was changed just now by something else; try again")
        draft.replace(file)
