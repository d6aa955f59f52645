"""Builds and opens the model that the settings describe, or the starter directory's."""

import tempfile
from collections.abc import Iterable
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from dcproxy.building.builder import build_model
from dcproxy.building.sources import read_sources
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.config.words import PAPER_WORDS, WordSettings
from dcproxy.console.progress import Progress, quiet
from dcproxy.contracts.directory import Record
from dcproxy.contracts.method import Classifier
from dcproxy.errors import ModelError
from dcproxy.model.manifest import FORMAT, Manifest
from dcproxy.model.model import Model

_STARTER_FILES = Path(__file__).parents[1] / "data" / "starter"


def open_model(folder: Path | None, registry: Registry) -> Model:
    """The model in `folder`. For None, the starter directory, built once into the user's cache folder."""
    if folder is not None:
        return Model(folder)
    cached = user_cache_path("dcproxy") / f"starter-{_starter_key(registry)}"
    try:
        return Model(cached)
    except ModelError:
        pass
    try:
        return _build_starter(cached, registry)
    except OSError:  # A service account may have no writable home. A mapped model outlives its files.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            return _build_starter(Path(scratch, "starter"), registry)


def build_configured(
    records: Iterable[Record], out: Path, config: Config, registry: Registry, progress: Progress = quiet
) -> Manifest:
    """Build a model that every configured method can use."""
    return build_model(
        records, out, configured_words(config), classifiers_to_train(config, registry), progress
    )


def configured_words(config: Config) -> WordSettings:
    """The preset's word settings, under those that the user set."""
    if config.method.preset == "paper":
        return PAPER_WORDS.model_copy(update=config.build.words.model_dump(exclude_unset=True))
    return config.build.words


def classifiers_to_train(config: Config, registry: Registry) -> list[type[Classifier]]:
    """The default classifier and every configured one, as far as they need offline training."""
    methods = [MethodSettings(), config.method, *(route.method for route in config.routes if route.method)]
    names = dict.fromkeys(method.resolved().classifier.name for method in methods)
    return [plugin for name in names if _trains(plugin := registry.classifiers[name])]


def _trains(classifier: type[Classifier]) -> bool:
    return any("train" in vars(base) for base in classifier.__mro__ if base is not Classifier)


def _build_starter(folder: Path, registry: Registry) -> Model:
    config = Config()
    build_configured(read_sources(["starter"], registry, config.build), folder, config, registry)
    return Model(folder)


def _starter_key(registry: Registry) -> str:
    """Changes whenever the starter model would."""
    revisions = [
        (classifier.name, classifier.revision) for classifier in classifiers_to_train(Config(), registry)
    ]
    digest = sha256(repr((version("dcproxy"), FORMAT, revisions)).encode())
    for file in sorted(_STARTER_FILES.glob("*.txt")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]
