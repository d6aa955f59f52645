"""An even sample of any number of documents, in bounded memory."""

import heapq
import re
from collections.abc import Iterable
from dataclasses import dataclass

from xxhash import xxh3_64_intdigest

from dcproxy.building.sources.shared_text import DOCUMENTS_JUDGED, SharedText
from dcproxy.console.progress import Progress, throttled
from dcproxy.contracts.answer import Hit
from dcproxy.contracts.directory import Attribution, Listing
from dcproxy.errors import InputError
from dcproxy.wire.markup import encodable, plain_text

_FEWEST_DOCUMENTS = 10
_TITLE_CHARACTERS, _TEXT_CHARACTERS = 300, 2000
# The text that is held until the shared passages are known. It shrinks for a sample above the default size.
_CHARACTERS_HELD, _MOST_CHARACTERS_HELD = 20_000, 600_000_000
_DOCUMENTS_PER_REPORT = 1000
# Texts that differ only in a link are copies.
_ADDRESS = re.compile(r"https?://\S+")


@dataclass(frozen=True)
class Sample:
    hits: list[Hit]
    """All different, and in a random order, so that any start of the list is a sample too."""
    read: int
    """How many documents it was drawn from."""
    attribution: list[Attribution]


def draw_sample(records: Iterable[Listing | Attribution], size: int, progress: Progress) -> Sample:
    """The documents whose texts have the greatest hashes, without the passages that they share.

    So equal texts count once, the order of reading does not matter, and next month's sample is much the same.
    """
    kept: dict[int, Hit] = {}
    keys: list[int] = []
    attribution, read, report = [], 0, throttled(progress)
    held = min(_CHARACTERS_HELD, _MOST_CHARACTERS_HELD // size)
    for record in records:
        if isinstance(record, Attribution):
            attribution.append(record)
            continue
        if (read := read + 1) % _DOCUMENTS_PER_REPORT == 0:
            report(f"Read {read:,} documents")
        title, text = record.title[:held], record.description[:held]
        key = xxh3_64_intdigest(f"{title} {text}".strip().encode(errors="replace"))
        if key not in kept and (len(keys) < size or key > keys[0]):
            kept[key] = Hit("", encodable(title), encodable(text), encodable(record.url))
            heapq.heappush(keys, key)
            if len(keys) > size:
                del kept[heapq.heappop(keys)]
    hits = _stripped([kept[key] for key in sorted(kept)])
    if len(hits) < _FEWEST_DOCUMENTS:
        raise InputError(
            f"topics need at least {_FEWEST_DOCUMENTS} different documents, and the sample has {len(hits)}"
            + (f" of {read:,}; the rest repeat the same text" if read > len(hits) else "")
        )
    return Sample(hits, read, attribution)


def excerpt(hit: Hit, characters: int) -> str:
    """The start of a sampled document, to be shown to a reader."""
    return " / ".join(filter(None, (hit.title, hit.snippet)))[:characters]


def _stripped(hits: list[Hit]) -> list[Hit]:
    shared = SharedText([f"{hit.title}\n{hit.snippet}" for hit in hits[:DOCUMENTS_JUDGED]])
    different: dict[str, Hit] = {}
    for hit in hits:
        title = plain_text(shared.strip(hit.title, _TITLE_CHARACTERS))
        if (text := plain_text(shared.strip(hit.snippet, _TEXT_CHARACTERS))) or title:
            different.setdefault(_ADDRESS.sub("", f"{title}\n{text}"), Hit("", title, text, hit.url))
    return list(different.values())
