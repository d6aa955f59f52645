"""Builds a model from a directory's records."""

import inspect
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from dcproxy.building.counting import model_arrays
from dcproxy.building.language import directory_languages
from dcproxy.building.recipe import Recipe
from dcproxy.building.spool import Spool
from dcproxy.building.tally import Tally
from dcproxy.building.teaching import UNTAUGHT, Teaching
from dcproxy.config.registry import Registry
from dcproxy.config.words import WordSettings
from dcproxy.console.progress import Progress, quiet
from dcproxy.contracts.directory import Record
from dcproxy.contracts.encoder import Encoder
from dcproxy.contracts.method import Classifier
from dcproxy.contracts.store import Arrays
from dcproxy.errors import InputError, PluginError
from dcproxy.model.manifest import FORMAT, Manifest, write_manifest
from dcproxy.model.model import Model, stored_name
from dcproxy.model.storage import SOURCES, content_hash, publish, save_arrays, staging_folder

_DRAFT = "draft"
_RECORDS_PER_REPORT = 50_000


def build_model(
    records: Iterable[Record],
    out: Path,
    recipe: Recipe,
    registry: Registry,
    progress: Progress = quiet,
    teaching: Teaching = UNTAUGHT,
    encoder: Encoder | None = None,
) -> Manifest:
    """Write the model to `out`. Whatever happens on the way, a model already there stays whole.

    A trial model may borrow another's `encoder`. It does not store it, so it cannot be opened without.
    """
    out = out.resolve()
    with staging_folder(out) as staging:
        (draft := staging / _DRAFT).mkdir()
        tally = Tally(Spool(staging / "listings"))
        with closing(tally.listings), closing(Spool[Record](draft / SOURCES)) as sources:
            for record in teaching.applied_to(_kept(records, sources, progress)):
                tally.add(record)
        manifest = _count(tally, teaching, draft, recipe.words, progress)
        manifest = replace(manifest, encoder=recipe.encoder.model_dump(mode="json"), dimensions=None)
        plugin, settings = registry.encoders[recipe.encoder.name], registry.encoders.options(recipe.encoder)
        manifest = _store(plugin, {} if encoder else plugin.prepare(settings), staging, manifest)
        model = Model(staging, registry)
        model.encoder, model.documents = encoder or model.encoder, tally.documents
        manifest = replace(manifest, dimensions=model.encoder.dimensions)
        for choice in recipe.classifiers:
            progress(f"Training {choice.name}")
            classifier, options = registry.classifiers[choice.name], registry.classifiers.options(choice)
            more = {"options": options} if "options" in inspect.signature(classifier.train).parameters else {}
            manifest = _store(classifier, classifier.train(model, tally.listings, **more), staging, manifest)
        progress("Writing the model")
        manifest = replace(manifest, hash=content_hash(draft, manifest.arrays, manifest.word_settings))
        publish(draft, manifest, out)
    return manifest


def _kept(records: Iterable[Record], sources: Spool[Record], progress: Progress) -> Iterator[Record]:
    for count, record in enumerate(records, 1):
        if count % _RECORDS_PER_REPORT == 0:
            progress(f"Read {count:,} records")
        if not isinstance(record, Record):
            raise PluginError(f"a directory source gave a {type(record).__name__}, which is not a record")
        sources.append(record)
        yield record


def _count(
    tally: Tally, teaching: Teaching, draft: Path, words: WordSettings, progress: Progress
) -> Manifest:
    if not tally.paths:
        left_out = "".join(f"; {count} skipped: {reason}" for reason, count in tally.skipped.items())
        raise InputError(f"the sources hold no listing and no category{left_out}")
    if words.language == "auto":
        words = words.model_copy(update={"language": directory_languages(tally)})
    progress(f"Counting words ({words.language})")
    sizes: dict[str, int] = {}
    lengths: dict[str, int] = {}
    taught = {"teaching": np.frombuffer(msgspec.json.encode(teaching), np.uint8)}
    for arrays in chain([taught], model_arrays(tally, words)):
        sizes |= save_arrays(draft, arrays)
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
        documents=len(tally.documents),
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
