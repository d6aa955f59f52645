"""Learns topics: sample, write, fit, check, report.

The names come first, from the user, a teacher or the built-in directories, and documents are then sorted
under them. Only what those leave uncovered is named by a phrase.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from dcproxy.building.builder import build_model
from dcproxy.building.learning.draft import Draft
from dcproxy.building.learning.fitting import Fitter
from dcproxy.building.learning.groups import Grouping
from dcproxy.building.learning.kept import Kept
from dcproxy.building.learning.report import Report, write_report
from dcproxy.building.learning.reviewing import review
from dcproxy.building.learning.sample import draw_sample
from dcproxy.building.learning.teacher.lessons import Teacher
from dcproxy.building.sources.documents import Material
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.console.progress import Progress
from dcproxy.contracts.directory import Document, Record
from dcproxy.errors import InputError
from dcproxy.model.model import Model


def learn_topics(
    material: Material,
    out: Path,
    fresh: bool,
    may_add: bool,
    config: Config,
    registry: Registry,
    progress: Progress,
) -> tuple[list[Record], Report]:
    """Write the model to `out`. Unless it is `fresh`, it keeps what the model there has.

    The records are a directory: the categories, with the sampled documents that have one as listings.
    """
    settings, kept = config.build.learn, Kept(material, None if fresh else out, registry, progress)
    if not may_add and not kept.paths:
        raise InputError("--no-new leaves no topics: give --keep, or learn over a model")
    sample = draw_sample(material.documents, settings.sample, progress)
    progress(f"Learning from {len(sample.hits):,} different documents of {sample.read:,}")
    with TemporaryDirectory(prefix="dcproxy-", ignore_cleanup_errors=True) as scratch:
        fitter = Fitter(sample.hits, kept.recipe(config), registry, Path(scratch))
        grouping = Grouping(fitter, config.method.namer)
        draft = Draft(kept, fitter, grouping, settings.count)
        teacher = None
        if settings.teacher.url or settings.teacher.folder:
            teacher = Teacher(settings.teacher, out, kept.hash, grouping, progress)
            draft.write_with(teacher, sample.read, may_add)
        elif may_add:
            draft.write_alone(progress)
        if not draft.paths():
            raise InputError(
                "no built-in directory fits the documents, and no phrase names a group of them; "
                "write topics for --keep, or have a language model write them with --teacher"
            )
        progress("Fitting the model")
        records = [*sample.attribution, *kept.records, *draft.added, *draft.labels, *draft.documents(sample)]
        earlier = kept.replaced(out)
        build_model(records, out, fitter.recipe, registry, teaching=kept.teaching)
        report = review(Model(out, registry), earlier, sample.hits, grouping, registry)
    write_report(out, report)
    if teacher:
        teacher.finish()
    taught = kept.teaching.applied_to(records)
    return [each for each in taught if not isinstance(each, Document) or each.path], report
