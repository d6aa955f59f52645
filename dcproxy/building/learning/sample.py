"""An even sample of any number of documents, in bounded memory."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass

from xxhash import xxh3_64_intdigest

from dcproxy.console.progress import Progress, throttled
from dcproxy.contracts.answer import Hit
from dcproxy.contracts.directory import Attribution, Listing

_TITLE_CHARACTERS, _TEXT_CHARACTERS = 300, 2000
_DOCUMENTS_PER_REPORT = 1000


@dataclass(frozen=True)
class Sample:
    hits: list[Hit]
    """In a random order, so that any start of the list is a sample too."""
    read: int
    """How many documents it was drawn from."""
    attribution: list[Attribution]


def draw_sample(records: Iterable[Listing | Attribution], size: int, progress: Progress) -> Sample:
    """The documents whose texts have the greatest hashes.

    So equal texts count once, the order of reading does not matter, and next month's sample is much the same.
    """
    kept: dict[int, Hit] = {}
    keys: list[int] = []
    attribution, read, report = [], 0, throttled(progress)
    for record in records:
        if isinstance(record, Attribution):
            attribution.append(record)
            continue
        if (read := read + 1) % _DOCUMENTS_PER_REPORT == 0:
            report(f"Read {read:,} documents")
        title, text = record.title[:_TITLE_CHARACTERS], record.description[:_TEXT_CHARACTERS]
        key = xxh3_64_intdigest(f"{title} {text}".strip().encode(errors="replace"))
        if key not in kept and (len(keys) < size or key > keys[0]):
            kept[key] = Hit("", title, text, record.url)
            heapq.heappush(keys, key)
            if len(keys) > size:
                del kept[heapq.heappop(keys)]
    return Sample([kept[key] for key in sorted(kept)], read, attribution)
