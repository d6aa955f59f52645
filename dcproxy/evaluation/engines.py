"""One engine for each configuration, on the models that they name or on ones built for the occasion."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from dcproxy.building.builder import build_model
from dcproxy.building.loading import open_model
from dcproxy.building.recipe import Recipe
from dcproxy.building.sources import read_sources
from dcproxy.classify.engine import Engine
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.console.progress import Progress, quiet
from dcproxy.contracts.directory import Record
from dcproxy.evaluation.splitting import Split
from dcproxy.model.model import Model


def engines_for(
    configurations: Mapping[str, Config],
    sources: Sequence[str | Path],
    scratch: Path,
    registry: Registry,
    progress: Progress = quiet,
) -> dict[str, Engine]:
    """On models built from the whole directory in `sources`. Without any, on the configured models."""
    if sources:
        records = read_sources(
            sources, registry, next(iter(configurations.values())).build, progress=progress
        )
        return build_engines(configurations, Split(records, 0, 0, scratch), scratch, registry, progress)
    folders = {config.model for config in configurations.values()}
    models = {folder: open_model(folder, registry) for folder in folders}
    return {name: _engine(models[config.model], config, registry) for name, config in configurations.items()}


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
