import bz2
import gzip
import io
import lzma
import os
import random
import tarfile
import zipfile

import pytest

from dcproxy.errors import InputError
from dcproxy.files.download import public_name
from dcproxy.files.opening import open_files
from tests.servers import free_port
from tests.sources import paths, read, serving, tar, write

TEXT = "Food > Cafés\nFood > Crème brûlée\n"
PATHS = TEXT.splitlines()


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return packed.getvalue()


PACKINGS = {
    "a.txt.gz": lambda text: gzip.compress(text.encode()),
    "a.txt.bz2": lambda text: bz2.compress(text.encode()),
    "a.txt.xz": lambda text: lzma.compress(text.encode()),
    "no-extension": lambda text: gzip.compress(text.encode()),
    "a.tar": lambda text: tar({"./a.txt": text}, ""),
    "a.tgz": lambda text: tar({"README.txt": "Not > this", "in/a.txt": text, "in/._a.txt": "x"}),
    "a.zip": lambda text: zipped({"in/": "", "in/a.txt": text, "__MACOSX/a.txt": "x", "LICENSE": "A > B"}),
}


@pytest.mark.parametrize("name", PACKINGS)
def test_packing_changes_nothing(tmp_path, name):
    assert paths(read(write(tmp_path, name, PACKINGS[name](TEXT)))) == PATHS


@pytest.mark.parametrize("name", PACKINGS)
def test_no_truncation_passes_for_a_whole_file(tmp_path, name):
    draw = random.Random(1)
    whole = PACKINGS[name]("".join(f"Food > {draw.random()}\n" for _ in range(300)))
    end = len(whole.rstrip(b"\0")) + 512 if name == "a.tar" else len(whole)
    for cut in [end - 1, end - 9, *draw.sample(range(600, end), 10)]:
        with pytest.raises(InputError, match="truncated"):
            read(write(tmp_path, name, whole[:cut]))


def test_a_tar_cut_between_members_is_truncated(tmp_path):
    with pytest.raises(InputError, match="truncated"):
        read(write(tmp_path, "a.tar", tar({"a.txt": TEXT, "b.txt": TEXT}, "")[:1024]))


@pytest.mark.parametrize("pack", [tar, zipped])
@pytest.mark.parametrize(
    "name", ["../a.txt", "/a.txt", "in/../../a.txt", "..\\a.txt", "C:\\a.txt", "a\x1b.txt"]
)
def test_a_hostile_member_name_is_refused(tmp_path, pack, name):
    with pytest.raises(InputError, match="unsafe name"):
        read(write(tmp_path, "archive", pack({name: TEXT})))


def test_a_link_in_an_archive_is_refused(tmp_path):
    link = tarfile.TarInfo("a.txt")
    link.type, link.linkname = tarfile.SYMTYPE, str(write(tmp_path, "private.txt", TEXT))
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.addfile(link)
    with pytest.raises(InputError, match="is a link"):
        read(tmp_path / "a.tar")


@pytest.mark.parametrize("name", ["a.txt.gz", "a.tgz", "a.zip"])
def test_what_unpacks_past_the_limit_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="max_unpacked_gb"):
        read(write(tmp_path, name, PACKINGS[name](TEXT * 50_000)), max_unpacked_gb=0.001)


def test_a_folder_may_mix_formats_and_says_what_it_leaves_out(tmp_path):
    write(tmp_path, "a.txt", TEXT)
    write(tmp_path, "more/b.csv", "category,title\nToys,Kite\n")
    write(tmp_path, "logo.png", b"\x89PNG\0\0")
    write(tmp_path, ".git/c.txt", "Not > this")
    messages = []
    assert paths(read(tmp_path, messages=messages)) == [*PATHS, "Toys"]
    assert any("logo.png is in no known format" in message for message in messages)


def test_a_pipe_is_read_though_it_cannot_be_opened_twice():
    source, sink = os.pipe()
    os.write(sink, TEXT.encode())
    os.close(sink)
    assert paths(read(f"/dev/fd/{source}")) == PATHS
    os.close(source)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_as_windows_saves_it(tmp_path, encoding, end):
    assert paths(read(write(tmp_path, "a.txt", TEXT.replace("\n", end).encode(encoding)))) == PATHS


def test_the_language_or_the_encoding_setting_decides_a_code_page(tmp_path):
    file = write(tmp_path, "a.txt", "Meble > Duże krzesła\n".encode("cp1250"))
    messages = []
    assert paths(read(file, words={"language": "polish"}, messages=messages)) == ["Meble > Duże krzesła"]
    assert sum("is not UTF-8" in message for message in messages) == 1
    assert paths(read(file, encoding="cp1250")) == ["Meble > Duże krzesła"]


def test_a_file_that_starts_in_ascii_is_utf_8(tmp_path, monkeypatch):
    monkeypatch.setattr("dcproxy.files.file.SAMPLE_BYTES", 600)
    start = b"Toys > Kites\n" * 100
    assert paths(read(write(tmp_path, "a.txt", start + TEXT.encode())))[-2:] == PATHS
    with pytest.raises(InputError, match="--encoding"):
        read(write(tmp_path, "a.txt", start + TEXT.encode("cp1252")))


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.json", "a.jsonl", "a.ttl", "a.xlsx", "a"])
def test_an_empty_file_is_named(tmp_path, name):
    with pytest.raises(InputError, match=f"{name}: is empty"):
        read(write(tmp_path, "good.txt", TEXT), write(tmp_path, name, ""))


def test_a_tilde_is_the_home_folder_or_else_part_of_a_name(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    write(tmp_path, "~draft.txt", TEXT.encode())
    assert paths(read("~draft.txt")) == paths(read("~/~draft.txt")) == PATHS


def test_an_empty_folder_and_a_missing_file_are_named(tmp_path):
    with pytest.raises(InputError, match="is empty"):
        read(tmp_path)
    with pytest.raises(InputError, match=r"a\.txt: no such file"):
        read(tmp_path / "a.txt")


def test_a_url_is_followed_through_redirects_and_unpacked():
    with serving({"/latest": "/files/a.zip", "/files/a.zip": PACKINGS["a.zip"](TEXT)}) as url:
        assert paths(read(f"{url}/latest")) == PATHS


@pytest.mark.parametrize(("page", "cause"), [(None, "404"), ((TEXT.encode(), 9999), "truncated")])
def test_a_failed_download_names_its_cause_and_no_secret(page, cause):
    messages = []
    with serving({"/a.txt": page}) as url, pytest.raises(InputError, match=cause) as failure:
        read(url.replace("//", "//me:secret@") + "/a.txt?key=secret", messages=messages)
    assert "secret" not in f"{failure.value} {messages}"


def test_a_refused_connection_names_its_cause_and_no_secret():
    with pytest.raises(InputError, match="refused") as failure:
        read(f"http://127.0.0.1:{free_port()}/a.txt?key=secret")
    assert "secret" not in str(failure.value)


def test_no_kind_of_url_shows_its_password():
    assert (
        public_name("solr+https://me:secret@a.example/solr/b?key=secret") == "solr+https://a.example/solr/b"
    )


@pytest.mark.parametrize("password", ["a/secret", "secret?", "secret#a"])
def test_a_password_that_breaks_the_url_is_not_shown(password):
    with pytest.raises(InputError, match="percent-encode") as failure:
        public_name(f"https://me:{password}@a.example/b")
    assert "secret" not in str(failure.value)


@pytest.mark.parametrize("compression", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_with_any_byte_damaged_reads_rightly_or_is_refused_by_name(tmp_path, compression):
    whole = zipped({"café.txt": TEXT}, compression)
    for at in range(len(b"PK\3\4"), len(whole)):
        file = write(tmp_path, "a.zip", whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        try:
            with open_files(file) as [member]:
                outcome = "".join(member.lines())
        except InputError as error:
            outcome = str(error)
        assert outcome == TEXT or outcome.startswith(f"{file}: ")
