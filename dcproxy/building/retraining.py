"""Fits a model again from what its own folder holds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from dcproxy.building.builder import build_model
from dcproxy.building.recipe import Recipe
from dcproxy.building.spool import read_spool
from dcproxy.building.teaching import Teaching
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.console.progress import Progress, quiet
from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, Example, Listing, Record, Translation
from dcproxy.errors import ModelError
from dcproxy.model.manifest import Manifest
from dcproxy.model.model import Model
from dcproxy.model.storage import REPORT, SOURCES


def retrain(
    folder: Path,
    config: Config,
    registry: Registry,
    examples: Iterable[Listing] = (),
    words: Mapping[CategoryPath, Sequence[str]] | None = None,
    dissolved: Iterable[CategoryPath] = (),
    progress: Progress = quiet,
    sources: Iterable[Record] | None = None,
) -> Manifest:
    """Replace the model by one that is taught these things, in place of what it was taught before.

    Paths are the model's own, before any edits. `sources` stand in for those that the model keeps.
    """
    model = Model(folder, registry)
    if sources is None and not keeps_sources(model):
        raise ModelError(
            f"{folder}: a model of format {model.manifest.format} does not keep its listings; "
            "run `dcproxy build` or `dcproxy learn` once more, and it will"
        )
    teaching = Teaching(
        tuple(Example(each.path, each.title, each.description, each.url) for each in examples),
        tuple(Category(path, ", ".join(own)) for path, own in (words or {}).items()),
        tuple(dissolved),
    )
    recipe = Recipe.configured(config, registry).keeping(model)
    report = model.file(REPORT).read_bytes() if model.file(REPORT).exists() else None
    records = sources_of(model) if sources is None else sources
    manifest = build_model(records, folder, recipe, registry, progress, teaching)
    if report:
        (folder / manifest.hash / REPORT).write_bytes(report)
    return manifest


def keeps_sources(model: Model) -> bool:
    """Whether `sources_of` gives all that the model was made from."""
    return model.file(SOURCES).exists() or not model.manifest.listings


def sources_of(model: Model) -> Iterator[Record]:
    """What a model was made from, without its teaching. Of an older model, all but its listings."""
    if (file := model.file(SOURCES)).exists():
        try:
            yield from read_spool(file)
        except Exception as error:  # Decompressing and decoding raise errors of many kinds.
            raise ModelError(f"{file}: the model is damaged: {error}") from None
        return
    yield from model.manifest.attribution
    for category in range(1, len(model.tree)):
        yield Category(path := model.tree.path(category), model.descriptions[category])
        for row, language in enumerate(model.translations.languages):
            if name := model.translations.name(category, [row]):
                yield Translation(path, language, name)
