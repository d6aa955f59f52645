"""Builds a model from a directory's records."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from dcproxy.building.counting import model_arrays
from dcproxy.building.spool import Spool
from dcproxy.building.tally import Tally
from dcproxy.config.words import WordSettings
from dcproxy.console.progress import Progress, quiet
from dcproxy.contracts.directory import Listing, Record
from dcproxy.contracts.method import Classifier
from dcproxy.errors import InputError
from dcproxy.model.manifest import FORMAT, Manifest, write_manifest
from dcproxy.model.model import Model
from dcproxy.model.storage import content_hash, publish, save_arrays, staging_folder
from dcproxy.text.words import Words

_DRAFT = "draft"
_RECORDS_PER_REPORT = 50_000


def build_model(
    records: Iterable[Record],
    out: Path,
    words: WordSettings,
    classifiers: Iterable[type[Classifier]] = (),
    progress: Progress = quiet,
) -> Manifest:
    """Write the model to `out`. Whatever happens on the way, a model already there stays whole."""
    out = out.resolve()
    with staging_folder(out) as staging:
        with closing(Spool(staging / "listings.jsonl")) as spool:
            manifest = _count(records, spool, staging, words, progress)
        for classifier in classifiers:
            progress(f"Training {classifier.name}")
            manifest = _train(classifier, spool, staging, manifest)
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
    tally = Tally(Words(words))
    for count, record in enumerate(records, 1):
        if count % _RECORDS_PER_REPORT == 0:
            progress(f"Read {count:,} records")
        tally.add(record)
        if isinstance(record, Listing):
            spool.append(record)
    if not tally.paths:
        left_out = "".join(f"; {count} skipped: {reason}" for reason, count in tally.skipped.items())
        raise InputError(f"the sources hold no listing and no category{left_out}")
    progress("Counting words")
    sizes: dict[str, int] = {}
    lengths: dict[str, int] = {}
    for arrays in model_arrays(tally, words.min_count):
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


def _train(classifier: type[Classifier], listings: Spool, staging: Path, manifest: Manifest) -> Manifest:
    write_manifest(staging, manifest)
    trained = classifier.train(Model(staging), listings)
    arrays = {f"trained.{classifier.name}.{name}": array for name, array in trained.items()}
    return replace(
        manifest,
        trained=manifest.trained | {classifier.name: classifier.revision},
        arrays=manifest.arrays | save_arrays(staging / _DRAFT, arrays),
    )
