"""Classifying and building from Python, without HTTP."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import msgspec

from dcproxy.building.loading import build_configured, open_model
from dcproxy.building.sources import read_sources
from dcproxy.classify.engine import Engine
from dcproxy.config.load import load_config
from dcproxy.config.registry import Registry
from dcproxy.wire.searches import read_search

Location = str | PathLike[str]


class Sorter:
    """Sorts searches with one model and one method. Create it once; threads may share it."""

    def __init__(
        self,
        model: Location | None = None,
        *,
        config: Location | None = None,
        preset: str | None = None,
        strategy: str | None = None,
        classifier: str | None = None,
    ) -> None:
        """The arguments are those of `dcproxy classify`."""
        registry = Registry()
        flags = {
            "model": _path(model),
            "method.preset": preset,
            "method.strategy.name": strategy,
            "method.classifier.name": classifier,
        }
        settings = load_config(_path(config), registry, flags)
        self._engine = Engine(open_model(settings.model, registry), settings.method, registry)

    def classify(
        self,
        query: str,
        hits: Iterable[Mapping[str, Any]],
        *,
        candidates: Iterable[Sequence[str]] | None = None,
        explain: bool = False,
    ) -> dict[str, Any]:
        """The answer for hits with an `id`, `title`, `snippet` and `url`, as plain JSON values."""
        named = None if candidates is None else list(candidates)
        search = read_search({"query": query, "hits": list(hits), "candidates": named})
        answer: dict[str, Any] = msgspec.json.decode(
            msgspec.json.encode(self._engine.classify(search, explain))
        )
        return answer


def build(source: Location, /, *more: Location, out: Location, config: Location | None = None) -> None:
    """Build a model, as `dcproxy build` does."""
    registry = Registry()
    settings = load_config(_path(config), registry)
    records = read_sources([fspath(each) for each in (source, *more)], registry, settings.build)
    build_configured(records, Path(out), settings, registry)


def _path(location: Location | None) -> Path | None:
    return None if location is None else Path(location)
