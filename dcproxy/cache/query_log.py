"""Counts the queries in a log: a plain list, JSON Lines, a table or a web server's access log."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from urllib.parse import parse_qs

import msgspec

from dcproxy.contracts.directory import SourceFile
from dcproxy.errors import InputError
from dcproxy.files.delimited import find_table

MAX_QUERY_CHARACTERS = 1000
MAX_DISTINCT = 1_000_000
HEAD_LINES = 20
QUERY_NAMES = ("query", "q", "queries", "top queries", "search", "search query", "search term", "keyword")
COUNT_NAMES = ("count", "searches", "total searches", "total unique searches", "frequency", "impressions")

_REQUEST = re.compile(r'"[A-Z]+ (\S+) HTTP/[\d.]+"')

Counted = Iterator[tuple[str, int]]


def count_queries(files: Iterable[SourceFile]) -> Counter[str]:
    """How often each query was asked. Past `MAX_DISTINCT` queries, the rarer half is forgotten."""
    counts: Counter[str] = Counter()
    for file in files:
        for text, count in _read(file):
            if 0 < len(query := text.strip()) <= MAX_QUERY_CHARACTERS:
                counts[query] += count
            if len(counts) > MAX_DISTINCT:
                counts = Counter(dict(counts.most_common(MAX_DISTINCT // 2)))
    return counts


def _read(file: SourceFile) -> Counted:
    lines = (line for line in file.lines() if line.strip())
    head = list(islice(lines, HEAD_LINES))
    first = head[0].lstrip() if head else ""
    if re.match(r'\s*\[\s*["{]', "".join(head)):
        raise InputError(f"{file.name}: expected one JSON object a line, not an array")
    if file.suffix in (".json", ".jsonl", ".ndjson") or 2 * sum(map(bool, map(_object, head))) > len(head):
        return _json_lines(chain(head, lines))
    if any(map(_REQUEST.search, head)):
        return _access_log(chain(head, lines))
    if file.suffix in (".csv", ".tsv") or _name(re.split("[,;\t]", first)[0]) == "query":
        return _table(file)
    if "\0" in first:
        raise InputError(f"{file.name}: is not text; save it as CSV, or as one query a line")
    return ((line, 1) for line in chain(head, lines))


def _object(line: str) -> dict[str, object]:
    try:
        return msgspec.json.decode(line.rstrip().removesuffix(","), type=dict[str, object])
    except (msgspec.DecodeError, RecursionError):
        return {}


def _json_lines(lines: Iterable[str]) -> Counted:
    """A log holds other lines too, and may end in half of one. Those are passed over."""
    for line in lines:
        record = {_name(key): value for key, value in _object(line).items()}
        query = next((record[name] for name in QUERY_NAMES if name in record), None)
        if type(query) in (str, int):
            yield str(query), _count(next((record[name] for name in COUNT_NAMES if name in record), 1))


def _access_log(lines: Iterable[str]) -> Counted:
    """Only the query is taken. Replaying the requests themselves could repeat a deletion."""
    for line in lines:
        if request := _REQUEST.search(line):
            parameters = parse_qs(request[1].partition("?")[2])
            if found := next(
                (parameters[name] for name in ("dc.query", "q", "query") if name in parameters), []
            ):
                yield found[0], 1


def _table(file: SourceFile) -> Counted:
    table = find_table(file, lambda name: _name(name) in QUERY_NAMES)
    if table is None:
        raise InputError(f"{file.name}: no column is named `query`; add a header, or name a plain list *.txt")
    header = [_name(name) for name in table[0]]
    query = next(header.index(each) for each in QUERY_NAMES if each in header)
    count = next((header.index(each) for each in COUNT_NAMES if each in header), None)
    total = 0
    for _, row in table[1]:
        cells = dict[int | None, str](enumerate(row))
        text, times = cells.get(query, ""), _count(cells.get(count, 1))
        is_total = _name(text) == "total" and times == total
        if not is_total and [_name(cell) for cell in row] != header:
            total += times if text.strip() else 0
            yield text, times


def _name(text: str) -> str:
    return " ".join(text.lower().replace("_", " ").replace("-", " ").split())


def _count(value: object) -> int:
    """A whole number, whatever groups its thousands. A last group of one or two digits is a fraction."""
    if re.fullmatch(r"\d([.,]\d+)?[eE]\+?\d\d?", text := str(value).strip()):
        return round(float(text.replace(",", ".")))
    whole = re.sub(r"[.,]\d{1,2}$", "", text)
    return int(re.sub(r"\D", "", whole)[:18] or 1)
