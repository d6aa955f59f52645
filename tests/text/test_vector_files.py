"""The publisher is a loopback server here, with small files and their checksums."""

import gzip
import itertools
import time
from hashlib import sha256
from importlib.metadata import PackageNotFoundError
from types import SimpleNamespace

import pytest

from dcproxy.errors import ConfigError
from dcproxy.text import vector_files
from dcproxy.text.vector_files import default_files
from tests.crawl.sites import Site, redirect

TABLE, TOKENIZER = vector_files.CHECKSUMS
CONTENTS = {TABLE: b"rows" * 50_000, TOKENIZER: b"{}"}
WHOLE = tuple(CONTENTS.values())


def path(name):
    return f"/dleemiller/word-llama-l2-supercat/resolve/main/{name}"


def not_installed(name):
    raise PackageNotFoundError(name)


def unpack_wheel(folder):
    for part, name, end in [("weights", TABLE, b""), ("tokenizers", TOKENIZER, b"\n")]:
        (folder / "wordllama" / part).mkdir(parents=True)
        (folder / "wordllama" / part / name).write_bytes(CONTENTS[name] + end)
    return CONTENTS[TABLE], CONTENTS[TOKENIZER] + b"\n"


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    pages = {
        path(TABLE): redirect("/storage"),
        "/storage": (200, {}, CONTENTS[TABLE]),
        path(TOKENIZER): (200, {"Content-Encoding": "gzip"}, gzip.compress(CONTENTS[TOKENIZER])),
    }
    with Site(pages) as site:
        monkeypatch.setenv("HF_ENDPOINT", site.url)
        monkeypatch.setenv("HF_HUB_OFFLINE", "0")
        monkeypatch.delenv("DCPROXY_VECTORS", raising=False)
        monkeypatch.setattr(vector_files, "user_cache_path", lambda name: tmp_path / "cache")
        monkeypatch.setattr(vector_files, "distribution", not_installed)
        checksums = {name: sha256(content).hexdigest() for name, content in CONTENTS.items()}
        monkeypatch.setattr(vector_files, "CHECKSUMS", checksums)
        yield site


def test_they_are_downloaded_once(hub):
    assert default_files() == default_files() == WHOLE
    assert hub.paths == [path(TABLE), "/storage", path(TOKENIZER)]


def test_a_damaged_copy_is_downloaded_again(tmp_path):
    default_files()
    (tmp_path / "cache/vectors" / TABLE).write_bytes(b"rows")
    assert default_files() == WHOLE
    assert (tmp_path / "cache/vectors" / TABLE).read_bytes() == CONTENTS[TABLE]


def test_the_download_needs_no_writable_cache_folder(tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert default_files() == WHOLE


def test_the_package_spares_the_download(hub, monkeypatch, tmp_path):
    contents, package = unpack_wheel(tmp_path), SimpleNamespace(locate_file=tmp_path.joinpath)
    monkeypatch.setattr(vector_files, "distribution", lambda name: package)
    assert (default_files(), hub.paths) == (contents, [])


def test_a_named_folder_spares_the_download(hub, monkeypatch, tmp_path):
    monkeypatch.setenv("DCPROXY_VECTORS", str(tmp_path))
    assert (unpack_wheel(tmp_path), []) == (default_files(), hub.paths)


def test_a_wrong_folder_is_a_mistake(hub, monkeypatch, tmp_path):
    monkeypatch.setenv("DCPROXY_VECTORS", str(tmp_path / "mine"))
    with pytest.raises(ConfigError, match=r"DCPROXY_VECTORS: .*mine is not a folder"):
        default_files()
    (tmp_path / "mine").mkdir()
    with pytest.raises(ConfigError, match=f"no {TABLE} in"):
        default_files()
    (tmp_path / "mine" / TABLE).write_text("version https://git-lfs")
    with pytest.raises(ConfigError, match="wrong checksum"):
        default_files()
    assert not hub.paths


def test_none_asks_nobody_and_says_nothing(hub, monkeypatch, caplog):
    monkeypatch.setenv("DCPROXY_VECTORS", "None")
    assert (default_files(), hub.paths, caplog.text) == (None, [], "")


def test_offline_asks_nobody(hub, monkeypatch, caplog):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert (default_files(), hub.paths) == (None, [])
    assert "HF_HUB_OFFLINE" in caplog.text


def dripping():
    for _ in range(2000):
        time.sleep(0.01)
        yield b"r"


@pytest.mark.parametrize(
    ("page", "limit", "reason"),
    [
        (lambda: (403, {}, ""), None, "answered 403"),
        (lambda: "<h1>Log in to this network</h1>", None, "wrong checksum"),
        (lambda: (200, {"Content-Length": "200000"}, b"rows"), None, "failed: ProtocolError"),
        (lambda: (200, {}, itertools.repeat(bytes(1 << 16), 2000)), None, "wrong checksum"),
        (lambda: time.sleep(2) or "late", "SILENCE_SECONDS", "failed: ReadTimeout"),
        (lambda: (200, {}, dripping()), "DOWNLOAD_SECONDS", "took more than"),
    ],
    ids=["refused", "portal", "cut off", "huge", "silent", "slow"],
)
def test_a_failed_download_warns_and_keeps_nothing(hub, monkeypatch, caplog, tmp_path, page, limit, reason):
    hub.pages[path(TABLE)] = page
    if limit:
        monkeypatch.setattr(vector_files, limit, 0.2)
    assert default_files() is None
    [warning] = [message for message in caplog.messages if "terms alone" in message]
    assert reason in warning
    assert "DCPROXY_VECTORS" in warning
    assert not (tmp_path / "cache").exists()
