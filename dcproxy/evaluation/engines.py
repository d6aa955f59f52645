"""One engine for each configuration, on the models that they name or on ones built for the occasion."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial
from hashlib import blake2b
from pathlib import Path

from dcproxy.building.builder import build_model
from dcproxy.building.loading import open_model
from dcproxy.building.recipe import Recipe
from dcproxy.building.sources import read_sources
from dcproxy.building.spool import Spool
from dcproxy.classify.engine import Engine
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.console.progress import Progress, quiet
from dcproxy.contracts.directory import Listing, Record
from dcproxy.errors import InputError
from dcproxy.model.model import Model
from dcproxy.text.urls import canonical_url


def _draw(listing: Listing, seed: int) -> float:
    """A random number from 0 to 1. Copies of a listing get the same one, so they land in the same part."""
    identity = canonical_url(listing.url) or f"{listing.title}\n{listing.description}"
    digest = blake2b(f"{seed}:{identity}".encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest) / 2**64


class Split:
    """A directory in a part to train on and a part to search, as in the paper's Dataset I.

    Iterating gives the training part, any number of times. Its listings wait on disk.
    """

    def __init__(self, records: Iterable[Record], share: float, seed: int, scratch: Path) -> None:
        self.held_out: list[Listing] = []
        self._others: list[Record] = []
        kept = 0
        with closing(Spool[Listing](scratch / "training.jsonl")) as self._listings:
            for record in records:
                if not isinstance(record, Listing):
                    self._others.append(record)
                elif _draw(record, seed) < share:
                    self.held_out.append(record)
                else:
                    self._listings.append(record)
                    kept += 1
        if share and not (kept and self.held_out):
            raise InputError(
                f"the directory has {kept + len(self.held_out)} listings, too few to hold out {share:.0%};"
                " evaluate it on labelled searches instead"
            )

    def __iter__(self) -> Iterator[Record]:
        yield from self._others
        yield from self._listings


@dataclass(frozen=True)
class Bench:
    """The configurations to compare, by name, and the directory that their models are built from, if any."""

    configurations: Mapping[str, Config]
    sources: Sequence[str | Path]
    scratch: Path
    registry: Registry
    progress: Progress = quiet

    @property
    def first(self) -> Config:
        return next(iter(self.configurations.values()))

    def engines(self) -> dict[str, Engine]:
        """On models built from the whole directory. Without one, on the configured models."""
        if self.sources:
            return self.build(self.split(0, 0))
        model = cache(partial(open_model, registry=self.registry))
        configs = self.configurations.items()
        return {name: _engine(model(config.model), config, self.registry) for name, config in configs}

    def split(self, share: float, seed: int) -> Split:
        records = read_sources(self.sources, self.registry, self.first.build, progress=self.progress)
        return Split(records, share, seed, self.scratch)

    def build(self, records: Iterable[Record]) -> dict[str, Engine]:
        return build_engines(self.configurations, records, self.scratch, self.registry, self.progress)


def build_engines(
    configurations: Mapping[str, Config],
    records: Iterable[Record],
    scratch: Path,
    registry: Registry,
    progress: Progress = quiet,
) -> dict[str, Engine]:
    """Configurations with one recipe share a model. `records` is iterated once for each model."""
    sharing: dict[str, dict[str, Config]] = {}
    for name, config in configurations.items():
        sharing.setdefault(Recipe.configured(config, registry).fingerprint(registry), {})[name] = config
    engines: dict[str, Engine] = {}
    for number, configs in enumerate(sharing.values()):
        progress(f"Building a model for {'; '.join(configs)}")
        recipe = Recipe.configured(next(iter(configs.values())), registry)
        used = {config.method.resolved().classifier.name for config in configs.values()}
        recipe = replace(recipe, classifiers=tuple(each for each in recipe.classifiers if each.name in used))
        build_model(records, scratch / f"model-{number}", recipe, registry, progress)
        model = Model(scratch / f"model-{number}", registry)
        engines |= {name: _engine(model, config, registry) for name, config in configs.items()}
    return {name: engines[name] for name in configurations}


def _engine(model: Model, config: Config, registry: Registry) -> Engine:
    """Looking a hit's URL up in the directory would measure the directory, not the method."""
    return Engine(model, config.method.model_copy(update={"listed_urls": False}), registry)
