"""The documents that the page counts, shows and asks about, and the state of the index's tags."""

from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice

from multidict import CIMultiDict
from xxhash import xxh3_64_intdigest

from dcproxy.config.registry import Registry
from dcproxy.console.progress import Progress, throttled
from dcproxy.contracts.answer import Hit
from dcproxy.contracts.search import Document
from dcproxy.contracts.tags import MOST_SLICES, STAMP_PREFIX, Scan, Stored, TagWriter
from dcproxy.edits.topics import MOST_PINS
from dcproxy.proxy.search.tag_check import count_tags
from dcproxy.proxy.state import Proxy
from dcproxy.tagging.opening import open_writer
from dcproxy.tagging.values import Tagger
from dcproxy.wire.hits import read_hits

_BATCH = 1000


@dataclass(frozen=True)
class Sample:
    hits: list[Hit]
    total: int | None = None
    """How many documents the index has. None if the hits are only the first of an empty search."""


@dataclass(frozen=True)
class TagsState:
    """What the searches of a tagged index do not show."""

    stale: int = 0
    """The documents whose tags come from another model, or from other words or dissolved topics."""
    lost_pins: int = 0
    takes_pins: bool = True


def read_sample(
    proxy: Proxy, registry: Registry, index: str, headers: CIMultiDict[str], size: int, progress: Progress
) -> Sample:
    """An even sample, read as `dcproxy tag` reads. Nothing is written."""
    profile, characters = proxy.engines.profile(index), proxy.config.proxy.limits.hit_characters
    tagger = Tagger(profile.engine, profile.window.fields, characters)
    with open_writer(proxy.config, registry, index, headers, tagger) as reader:
        stored, total = _one_slice(reader, size, throttled(progress))
    stored.sort(key=lambda each: xxh3_64_intdigest(each.id.encode(errors="replace")))
    documents = [Document(each.id, each.values) for each in stored[:size]]
    return Sample(read_hits(documents, profile.window.fields, characters), total)


async def tags_state(
    proxy: Proxy, index: str, headers: CIMultiDict[str], parameters: CIMultiDict[str]
) -> TagsState:
    profile = proxy.engines.profile(index)
    for tags in profile.tags.trees.values():
        if not isinstance(counted := await count_tags(proxy, tags, index, headers, parameters), str):
            found, takes_pins = counted
            if stamps := {value: count for value, count in found.counts.items() if value >= STAMP_PREFIX}:
                pins = len(profile.engine.edits.pins)
                lost = 0 if takes_pins and pins <= MOST_PINS else pins
                return TagsState(sum(stamps.values()) - stamps.get(tags.stamp, 0), lost, takes_pins)
    return TagsState()


def _one_slice(reader: TagWriter, size: int, progress: Progress) -> tuple[list[Stored], int]:
    """The backend deals documents into slices by a hash, so one slice is an even sample."""
    with closing(reader.read(Scan(100, STAMP_PREFIX, recheck=True))) as batches:
        total = next((batch.total or 0 for batch in batches), 0)
    slices = min(max(total // size, 1), MOST_SLICES)
    stored = []
    with closing(reader.read(Scan(_BATCH, STAMP_PREFIX, recheck=True, slices=slices))) as batches:
        for each in islice(chain.from_iterable(batch.documents for batch in batches), 3 * size):
            stored.append(each)
            progress(f"Read {len(stored):,} documents")
    return stored, max(total, len(stored))
