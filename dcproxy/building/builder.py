"""Builds a model from a directory's records."""

import inspect
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from dcproxy.building.counting import model_arrays
from dcproxy.building.language import directory_languages
from dcproxy.building.recipe import Recipe
from dcproxy.building.spool import Spool
from dcproxy.building.tally import Tally
from dcproxy.config.registry import Registry
from dcproxy.config.words import WordSettings
from dcproxy.console.progress import Progress, quiet
from dcproxy.contracts.directory import Listing, Record
from dcproxy.contracts.encoder import Encoder
from dcproxy.contracts.method import Classifier
from dcproxy.contracts.store import Arrays
from dcproxy.errors import InputError
from dcproxy.model.manifest import FORMAT, Manifest, write_manifest
from dcproxy.model.model import Model, stored_name
from dcproxy.model.storage import content_hash, publish, save_arrays, staging_folder

_DRAFT = "draft"
_RECORDS_PER_REPORT = 50_000


def build_model(
    records: Iterable[Record],
    out: Path,
    recipe: Recipe,
    registry: Registry,
    progress: Progress = quiet,
) -> Manifest:
    """Write the model to `out`. Whatever happens on the way, a model already there stays whole."""
    out = out.resolve()
    with staging_folder(out) as staging:
        with closing(Spool(staging / "listings.jsonl")) as spool:
            manifest = _count(records, spool, staging, recipe.words, progress)
        encoder = registry.encoders[recipe.encoder.name]
        manifest = replace(manifest, encoder=recipe.encoder.model_dump(mode="json"), dimensions=None)
        manifest = _store(
            encoder, encoder.prepare(registry.encoders.options(recipe.encoder)), staging, manifest
        )
        model = Model(staging, registry)
        manifest = replace(manifest, dimensions=model.encoder.dimensions)
        for choice in recipe.classifiers:
            progress(f"Training {choice.name}")
            classifier, options = registry.classifiers[choice.name], registry.classifiers.options(choice)
            more = {"options": options} if "options" in inspect.signature(classifier.train).parameters else {}
            manifest = _store(classifier, classifier.train(model, spool, **more), staging, manifest)
        progress("Writing the model")
        manifest = replace(
            manifest, hash=content_hash(staging / _DRAFT, manifest.arrays, manifest.word_settings)
        )
        (staging / _DRAFT).rename(staging / manifest.hash)
        write_manifest(staging, manifest)
        publish(staging, manifest, out)
    return manifest


def _count(
    records: Iterable[Record], spool: Spool, staging: Path, words: WordSettings, progress: Progress
) -> Manifest:
    tally = Tally()
    for count, record in enumerate(records, 1):
        if count % _RECORDS_PER_REPORT == 0:
            progress(f"Read {count:,} records")
        tally.add(record)
        if isinstance(record, Listing):
            spool.append(record)
    if not tally.paths:
        left_out = "".join(f"; {count} skipped: {reason}" for reason, count in tally.skipped.items())
        raise InputError(f"the sources hold no listing and no category{left_out}")
    spool.close()
    if words.language == "auto":
        words = words.model_copy(update={"language": directory_languages(tally, spool)})
    progress(f"Counting words ({words.language})")
    sizes: dict[str, int] = {}
    lengths: dict[str, int] = {}
    for arrays in model_arrays(tally, spool, words):
        sizes |= save_arrays(staging / _DRAFT, arrays)
        lengths |= {name: len(array) for name, array in arrays.items()}
    return Manifest(
        format=FORMAT,
        hash=_DRAFT,
        listings=lengths["listing_categories"],
        categories=lengths["sizes"] - 1,
        depth=max(map(len, tally.paths)),
        words=lengths["word_counts"],
        word_settings=words.model_dump(mode="json"),
        attribution=tally.attribution,
        skipped=dict(tally.skipped),
        trained={},
        arrays=sizes,
    )


def _store(plugin: type[Classifier | Encoder], arrays: Arrays, staging: Path, manifest: Manifest) -> Manifest:
    """Add a plugin's arrays to the draft."""
    name = stored_name(plugin)
    sizes = save_arrays(staging / _DRAFT, {f"trained.{name}.{key}": array for key, array in arrays.items()})
    manifest = replace(
        manifest, trained=manifest.trained | {name: plugin.revision}, arrays=manifest.arrays | sizes
    )
    write_manifest(staging, manifest)
    return manifest
