"""Narrows a whole window's result to the chosen hits, since not every API can filter by id."""

from collections.abc import Iterator, Mapping

from dcproxy.contracts.search import DrillDown
from dcproxy.toolkit.searches import array_of, items, members, object_of, replace, value_at
from dcproxy_plugins.searches.http.arguments import place_of
from dcproxy_plugins.searches.http.hits import read_documents
from dcproxy_plugins.searches.http.options import ResponseShape
from dcproxy_plugins.searches.http.paging import Paging


class Narrowing:
    """`unasked` are the fields that were fetched only to tell the hits apart."""

    def __init__(self, shape: ResponseShape, paging: Paging, unasked: list[str]) -> None:
        self._shape, self._paging, self._unasked = shape, paging, unasked

    def result(self, whole: bytes, drill_down: DrillDown) -> bytes:
        shape, paging = self._shape, self._paging
        verdicts = self._verdicts(whole, drill_down)
        if shape.groups and (groups := value_at(whole, place_of(shape.groups))) not in (None, b"null"):
            path, kept = shape.groups, list(self._groups(items(groups or b"[]"), iter(verdicts)))
        else:
            path, kept = shape.hits, self._hits(whole, iter(verdicts))
        numbers = {
            **dict.fromkeys(shape.total, len(kept)),
            **dict.fromkeys(shape.total_in_groups, sum(verdicts)),
            **dict.fromkeys(shape.pages, paging.pages(len(kept))),
            **dict.fromkeys(shape.size, paging.size),
            **dict.fromkeys(shape.offset, paging.start),
            **dict.fromkeys(shape.page, paging.page),
        }
        return _rewritten(whole, path, paging.cut(kept), numbers)

    def _verdicts(self, whole: bytes, drill_down: DrillDown) -> list[bool]:
        """Whether each hit is chosen: by its id, which outlasts a change of order, or else by its rank."""
        keys, ranks = set(drill_down.keys), set(drill_down.ranks)
        return [
            rank in ranks if document.id is None else document.key in keys
            for rank, document in enumerate(read_documents(whole, self._shape))
        ]

    def _groups(self, groups: list[bytes], verdicts: Iterator[bool]) -> Iterator[bytes]:
        for group in groups:
            if hits := self._hits(group, verdicts):
                yield _rewritten(group, self._shape.hits, hits, dict.fromkeys(self._shape.total, len(hits)))

    def _hits(self, holder: bytes, verdicts: Iterator[bool]) -> list[bytes]:
        hits = items(value_at(holder, place_of(self._shape.hits)) or b"[]")
        return [self._as_asked(hit) for hit in hits if next(verdicts)]

    def _as_asked(self, hit: bytes) -> bytes:
        if not self._unasked:
            return hit
        place = place_of(self._shape.document)
        fields = members(value_at(hit, place) or b"{}")
        asked = {name: value for name, value in fields.items() if name not in self._unasked}
        return replace(hit, place, object_of(asked))


def _rewritten(holder: bytes, path: str, kept: list[bytes], numbers: Mapping[str, int]) -> bytes:
    holder = replace(holder, place_of(path), array_of(kept))
    for name, number in numbers.items():
        is_text = (value_at(holder, place_of(name)) or b"").startswith(b'"')
        holder = replace(holder, place_of(name), b'"%d"' % number if is_text else b"%d" % number)
    return holder
