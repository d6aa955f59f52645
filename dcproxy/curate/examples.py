"""The editor's answers, as a file of ordinary listings, and the model that is trained with them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from dcproxy.building.builder import build_model
from dcproxy.building.recipe import Recipe
from dcproxy.building.sources import read_sources
from dcproxy.config.choice import Choice
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.console.progress import Progress
from dcproxy.contracts.answer import CategoryPath, Hit
from dcproxy.contracts.directory import Category, Listing, Record
from dcproxy.edits.file import written
from dcproxy.errors import InputError
from dcproxy.model.model import Model
from dcproxy.text.names import name_key
from dcproxy.wire.markup import plain_text

_CHARACTERS_COMPARED = 150


class _Example(msgspec.Struct):
    title: str = ""
    description: str = ""
    path: CategoryPath | str = ()


def text_key(title: str, description: str) -> str:
    """Equal for one document as a hit and as a listing, which differ in markup and in where they are cut."""
    texts = (name_key(plain_text(text[: 4 * _CHARACTERS_COMPARED])) for text in (title, description))
    return "\n".join(text[:_CHARACTERS_COMPARED] for text in texts)


def answered(text: str) -> dict[str, str]:
    """The lines of an examples file by the keys of their documents. Training reports any that are broken."""
    found = {}
    for line in text.split("\n"):
        try:
            example = msgspec.json.decode(line, type=_Example)
        except ValueError:
            continue
        found[text_key(example.title, example.description)] = line
    return found


def taught_paths(text: str) -> set[CategoryPath]:
    paths = (msgspec.json.decode(line, type=_Example).path for line in answered(text).values())
    return {path for path in paths if isinstance(path, tuple)}


def line_for(hit: Hit, path: CategoryPath) -> str:
    return msgspec.json.encode(Listing(path, hit.title, hit.snippet, hit.url)).decode()


def with_line(text: str, old: str | None, new: str | None) -> str:
    """The text without the line `old`, and with `new` at its end."""
    lines = [line for line in text.removesuffix("\n").split("\n") if line != old] if text else []
    return "".join(f"{line}\n" for line in (*lines, *filter(None, [new])))


def retrain(
    model: Model,
    sources: Sequence[str],
    examples: Path,
    ever_taught: set[CategoryPath],
    config: Config,
    registry: Registry,
    progress: Progress,
) -> None:
    """Build the model again in its folder, with its own encoder and word settings.

    A category among `ever_taught` may go, since only an example that was taken back may have made it.
    """
    recipe = replace(
        Recipe.configured(config, registry),
        words=model.word_settings,
        encoder=Choice(**model.manifest.encoder),
    )
    unchecked = config.build.model_copy(update={"check_names": False})
    taught = list(read_sources([examples], registry, unchecked, formats=["listings"]))
    given = read_sources(sources, registry, unchecked, progress=progress)
    build_model(_joined(given, taught, ever_taught, model), model.folder, recipe, registry, progress)


def _joined(
    given: Iterator[Record], taught: list[Record], ever_taught: set[CategoryPath], model: Model
) -> Iterator[Record]:
    """The sources and the examples, which replace listings of equal text. Raises for the wrong sources."""
    examples = [each for each in taught if isinstance(each, Listing)]
    keys = {text_key(each.title, each.description) for each in examples}
    paths, listings = ever_taught | {each.path for each in examples}, len(examples)
    for record in given:
        if isinstance(record, Listing | Category):
            paths.add(record.path)
        listings += isinstance(record, Listing)
        if isinstance(record, Listing) and text_key(record.title, record.description) in keys:
            yield Category(record.path)
        else:
            yield record
    _check_sources(model, paths, listings)
    yield from taught


def _check_sources(model: Model, paths: set[CategoryPath], listings: int) -> None:
    present = {path[:depth] for path in paths for depth in range(1, len(path) + 1)}
    advice = "give every source that it was built from, or run `dcproxy build` yourself"
    for path in map(model.tree.path, range(1, len(model.tree))):
        if path not in present:
            raise InputError(f"the sources lack the model's category {written(path)!r}; {advice}")
    if 2 * listings < model.manifest.listings:
        raise InputError(
            f"the model has {model.manifest.listings:,} listings and the sources {listings:,}; {advice}"
        )
