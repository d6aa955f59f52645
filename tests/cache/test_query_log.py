import gzip

import pytest

from dcproxy.cache import query_log
from dcproxy.errors import InputError
from dcproxy.files.opening import open_files

EXPECTED = [("jaguar", 2), ("café, crème", 1)]
ACCESS = '10.0.0.1 - - [01/Jan/2026:00:00:00 +0000] "{} HTTP/1.1" 200 5 "https://a.example/?q=no" "curl"\n'
LOGS = {
    "list.txt": "café, crème\n\n jaguar \r\njaguar",
    "own.log": 'Starting\n{"message": "listening"}\n{"query": "café, crème"}\n{"query": "jaguar"}\n'
    '{"query": "jaguar", "ms": {}}\n{"query": {"match_all": {}}}\n{"query": "cut o',
    "counts.jsonl": '{"Q": "café, crème"}\n{"q": "jaguar", "count": 2.0},\n',
    "export.csv": 'Report for May\n\nCount;Search Term\n1;café, crème\n;\n"2,00";jaguar\n',
    "export.tsv": "query\tsearches\ncafé, crème\t1\njaguar\t2\n",
    "piped": 'Query, count\n"café, crème"\njaguar,1\nQuery, count\njaguar,1\n',
    "access.log": "".join(
        map(
            ACCESS.format,
            [
                "GET /s?q=caf%C3%A9,+cr%C3%A8me",
                "POST /s?rows=1&q=jaguar",
                "DELETE /i",
                "GET /?q=*&dc.query=jaguar",
            ],
        )
    ),
}


def count(folder, name, data):
    (folder / name).write_bytes(data)
    with open_files(folder / name) as files:
        return query_log.count_queries(files).most_common()


@pytest.mark.parametrize("name", LOGS)
def test_every_form_gives_the_same_counts(tmp_path, name):
    assert count(tmp_path, name, LOGS[name].encode()) == EXPECTED
    assert count(tmp_path, f"{name}.gz", gzip.compress(LOGS[name].encode("utf-16"))) == EXPECTED


def test_a_plain_list_may_hold_anything(tmp_path):
    queries = ["search", "[solved] boot loop", '{"a": 1}', "c, c++", "x" * 1001]
    assert count(tmp_path, "list.txt", "\n".join(queries).encode()) == [(query, 1) for query in queries[:-1]]


def test_a_stray_quotation_mark_swallows_no_rows(tmp_path):
    table = 'query\tcount\n"big cat\t3\njaguar\t2\n'
    assert count(tmp_path, "t.tsv", table.encode()) == [('"big cat', 3), ("jaguar", 2)]
    with pytest.raises(InputError, match=r"t\.csv:2: a quotation mark is not closed"):
        count(tmp_path, "t.csv", table.replace("\t", ",").encode())


def test_grouped_thousands(tmp_path):
    table = "query;count\na;1.234\nb;1,233\nc;1 232\nd;1.231E+03\nTotal;4930\n"
    assert count(tmp_path, "t.csv", table.encode()) == [("a", 1234), ("b", 1233), ("c", 1232), ("d", 1231)]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [("t.csv", b"jaguar,2\n", "no column is named `query`"), ("t.json", b'["jaguar"]', "not an array")],
)
def test_an_ambiguous_file_is_explained(tmp_path, name, data, message):
    with pytest.raises(InputError, match=message):
        count(tmp_path, name, data)


def test_a_long_tail_is_forgotten_before_the_common_queries(tmp_path, monkeypatch):
    monkeypatch.setattr(query_log, "MAX_DISTINCT", 10)
    counts = count(tmp_path, "list.txt", "".join(f"jaguar\nrare {n}\n" for n in range(100)).encode())
    assert counts[0] == ("jaguar", 100)
    assert len(counts) <= 10
