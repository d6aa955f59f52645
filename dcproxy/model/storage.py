"""A model on disk: manifest.json, and one .npy file for each array in a folder named by the hash.

Replacing the manifest is the one step that switches a folder from one model to the next.
"""

import glob
import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from filelock import FileLock, Timeout

from dcproxy.contracts.store import Arrays
from dcproxy.errors import ModelError
from dcproxy.model.manifest import MANIFEST, Manifest, read_manifest

_HASH_LENGTH = 16


def save_arrays(folder: Path, arrays: Arrays) -> dict[str, int]:
    """Write arrays, and give the size of each file."""
    folder.mkdir(parents=True, exist_ok=True)
    sizes = {}
    for name, array in arrays.items():
        with (folder / f"{name}.npy").open("wb") as file:
            np.save(file, array, allow_pickle=False)
            file.flush()
            os.fsync(file.fileno())
            sizes[name] = file.tell()
    return sizes


def map_arrays(folder: Path, manifest: Manifest) -> Arrays:
    """Map every array now, so that an open model outlives its files."""
    arrays = {}
    for name, size in manifest.arrays.items():
        file = folder / manifest.hash / f"{name}.npy"
        try:
            if (found := file.stat().st_size) != size:
                raise ValueError(f"it has {found} bytes instead of {size}")
            arrays[name] = np.asarray(np.load(file, mmap_mode="r", allow_pickle=False))
        except Exception as error:  # numpy's header parser raises errors of many kinds.
            raise ModelError(f"{file}: the model is damaged: {error}") from None
    return arrays


def content_hash(folder: Path, names: Iterable[str], word_settings: dict[str, Any]) -> str:
    """The hash of the arrays in `folder` and of the settings that give their words meaning."""
    digest = hashlib.sha256(msgspec.json.encode(word_settings, order="sorted"))
    for name in sorted(names):
        with (folder / f"{name}.npy").open("rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:_HASH_LENGTH]


@contextmanager
def staging_folder(out: Path) -> Iterator[Path]:
    """A scratch folder beside `out`. Those that killed builds left behind are removed first."""
    _refuse_foreign(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{out.name}.building-"
    for lock in out.parent.glob(f"{glob.escape(prefix)}*/locked"):
        with suppress(Timeout, OSError), FileLock(lock.with_name("lock"), timeout=0):
            shutil.rmtree(lock.parent)
    with (
        tempfile.TemporaryDirectory(prefix=prefix, dir=out.parent, ignore_cleanup_errors=True) as name,
        FileLock(Path(name, "lock")),
    ):
        Path(name, "locked").touch()
        yield Path(name)


def publish(draft: Path, manifest: Manifest, out: Path) -> None:
    """Move the model in `draft` to `out`, which holds one whole model at every moment."""
    previous = None
    with suppress(ModelError):
        previous = read_manifest(out).hash
    (out / manifest.hash).mkdir(parents=True, exist_ok=True)
    for file in (draft / manifest.hash).iterdir():
        file.replace(out / manifest.hash / file.name)
    with (draft / MANIFEST).open("rb+") as written:
        os.fsync(written.fileno())
    (draft / MANIFEST).replace(out / MANIFEST)
    if previous not in (None, manifest.hash):
        shutil.rmtree(out / previous, ignore_errors=True)


def _refuse_foreign(out: Path) -> None:
    if os.path.ismount(out):
        raise ModelError(f"{out} is a mount point; build into a folder inside it, such as {out / 'model'}")
    if not out.exists():
        return
    if out.is_dir():
        names = [entry.name for entry in out.iterdir() if not entry.name.startswith(".")]
        if not names or any(re.fullmatch(f"[0-9a-f]{{{_HASH_LENGTH}}}", name) for name in names):
            return
    raise ModelError(f"{out} exists and is not a model; choose a new or empty folder")
