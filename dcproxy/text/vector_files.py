"""Finds the two files of the default word vectors, WordLlama's `l2_supercat` (MIT).

They come from the folder in DCPROXY_VECTORS, from the wordllama package, or from their publisher.
"""

import logging
import os
import tempfile
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from platformdirs import user_cache_path

from dcproxy.errors import ConfigError

logger = logging.getLogger("dcproxy.vectors")

VARIABLE = "DCPROXY_VECTORS"
REPOSITORY = "dleemiller/word-llama-l2-supercat"
# The SHA-256 of each file without a final line break: only the package's copy of the tokenizer has one.
CHECKSUMS = {
    "l2_supercat_256.safetensors": "64b47a2dc493cb8e85944076601189739852d7b64e0e1eedcb1937a251cd9fd5",
    "l2_supercat_tokenizer_config.json": "bf467c9e0f536bda271283c6ef85eb1a943e3196b621c8a912d64953b205df83",
}
SILENCE_SECONDS, DOWNLOAD_SECONDS = 5, 40
_MOST_BYTES = 20_000_000


class Files(NamedTuple):
    table: bytes
    tokenizer: bytes


class _Unavailable(Exception):
    pass


def default_files() -> Files | None:
    """Their contents. None if the user wants no vectors or, with a warning, if they cannot be had."""
    if (named := os.environ.get(VARIABLE, "")).lower() == "none":
        return None
    if named:
        try:
            return Files(*(_read(Path(os.path.expanduser(named)), name) for name in CHECKSUMS))  # noqa: PTH111
        except _Unavailable as error:
            raise ConfigError(f"{VARIABLE}: {error}") from None
    with suppress(PackageNotFoundError, _Unavailable):
        package = Path(str(distribution("wordllama").locate_file("wordllama")))
        return Files(*(_read(package, name) for name in CHECKSUMS))
    try:
        return Files(*map(_cached, CHECKSUMS))
    except _Unavailable as error:
        logger.warning(
            f"Running on terms alone, which is less accurate: the word vectors cannot be had ({error})."
            f" Set {VARIABLE} to a folder that holds {' and '.join(CHECKSUMS)}, or to `none`."
        )
        return None


def _read(folder: Path, name: str) -> bytes:
    """The file may lie at any depth, as in an unpacked wheel."""
    try:
        if not (file := next(folder.rglob(name), None)):
            raise _Unavailable(f"no {name} in {folder}" if folder.is_dir() else f"{folder} is not a folder")
        return _checked(file.read_bytes(), name, str(file))
    except OSError as error:
        raise _Unavailable(error) from None


def _checked(content: bytes, name: str, origin: str) -> bytes:
    if sha256(content.removesuffix(b"\n")).hexdigest() != CHECKSUMS[name]:
        raise _Unavailable(f"{origin} has the wrong checksum")
    return content


def _cached(name: str) -> bytes:
    folder = user_cache_path("dcproxy") / "vectors"
    with suppress(_Unavailable):
        return _read(folder, name)
    content = _checked(_download(name), name, f"the downloaded {name}")
    with suppress(OSError):  # A service account may have no writable home.
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            Path(scratch, "part").write_bytes(content)
            Path(scratch, "part").replace(folder / name)
    return content


def _download(name: str) -> bytes:
    """One try. Hugging Face's own client retries for minutes, which would hold up a start."""
    import requests
    from urllib3.exceptions import HTTPError

    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes"):
        raise _Unavailable("HF_HUB_OFFLINE is set")
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    content, deadline = bytearray(), monotonic() + DOWNLOAD_SECONDS
    try:
        url = f"{hub}/{REPOSITORY}/resolve/main/{name}"
        with requests.get(url, stream=True, timeout=SILENCE_SECONDS) as response:
            if response.status_code != 200:
                raise _Unavailable(f"Hugging Face answered {response.status_code} for {REPOSITORY}")
            logger.warning(f"Downloading {name} from Hugging Face, once.")
            while len(content) < _MOST_BYTES and (piece := response.raw.read1(1 << 16, decode_content=True)):
                if monotonic() > deadline:
                    raise _Unavailable(f"the download took more than {DOWNLOAD_SECONDS} seconds")
                content += piece
    except (requests.RequestException, HTTPError) as error:
        raise _Unavailable(f"the download from Hugging Face failed: {type(error).__name__}") from None
    return bytes(content)
