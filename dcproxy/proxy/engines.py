"""The engines in use, and the settings that hold for each index."""

import threading
from collections.abc import Sequence
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import Any, Literal

from dcproxy.building.loading import open_model
from dcproxy.cache.memory import Memory
from dcproxy.classify.editing import with_edits
from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.proxy import EVERY_INDEX, Route
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.search import Fields, Window
from dcproxy.contracts.store import Store
from dcproxy.edits.file import EditList, read_edits
from dcproxy.edits.follower import apply_or_last_good
from dcproxy.errors import ModelError
from dcproxy.model.model import Model
from dcproxy.proxy.tag_fields import TagFields
from dcproxy.proxy.tag_tree import TagTree
from dcproxy.tagging.opening import tag_fields
from dcproxy.tagging.values import Tagger

PLAN_BYTES = 16_000_000
"""Plans are charged for the worst case, so usual ones take about a third of this."""

Preset = Literal["default", "paper"]


class Profile:
    """One route's settings, with the inherited ones filled in, and its engine."""

    def __init__(
        self, route: Route, config: Config, fields: Fields, engine: Engine, tag_fields: Sequence[str] = ()
    ) -> None:
        self.route = route
        self.mode = route.classify or config.proxy.classify
        by, size = config.proxy.window_by, route.window or config.proxy.window
        self.window = Window(
            size, route.fields or fields, by == "relevance", by != "request", config.proxy.refinements
        )
        self.engine = engine
        tagged = config.tags if route.tags and tag_fields and not engine.model.starter else None
        tagger = Tagger(engine, self.window.fields, config.proxy.limits.hit_characters) if tagged else None
        self.tags = TagFields([TagTree(engine, each, tagger.stamp) for each in tag_fields] if tagger else [])
        self.tagger = tagger if tagged and tagged.on_write else None
        self.presets: dict[Preset, Profile] = {}
        shaping = (config.upstream.url, config.search, config.live, self.window.fields, config.proxy.facets)
        settings = repr((*shaping, config.proxy.limits.hit_characters)).encode()
        self.fingerprint = blake2b(engine.fingerprint + settings, digest_size=16).digest()
        """Stands for every setting that affects a cached window."""


class Engines:
    """Opens each model once. A request keeps the profile that it began with."""

    def __init__(self, config: Config, registry: Registry, fields: Fields, store: Store) -> None:
        self._config = config
        self._registry = registry
        self._fields = fields
        self._store = store
        self._routes = (*config.routes, EVERY_INDEX)
        self._reloading = threading.Lock()
        apply_or_last_good(config.edits, partial(self._switch, self._open()))

    @property
    def default(self) -> Engine:
        return self._profiles[-1].engine

    @property
    def models(self) -> list[Model]:
        return list(dict.fromkeys(profile.engine.model for profile in reversed(self._profiles)))

    def profile(self, index: str) -> Profile:
        profiles = self._profiles
        if len(profiles) == 1:
            return profiles[0]
        return next(profile for profile in profiles if profile.route.matches(index))

    def for_preset(self, profile: Profile, preset: Preset | None) -> Profile:
        """The profile with a preset for its method, under its rules. The first call for each one blocks."""
        if preset is None or preset == profile.engine.method.preset:
            return profile
        if preset not in profile.presets:
            rules = profile.engine.method.model_dump(include={"include", "exclude", "max_groups"})
            engine = Engine(
                profile.engine.model, MethodSettings(preset=preset, **rules), self._registry, self._store
            ).edited(profile.engine.edits.listed)
            route = EVERY_INDEX.model_copy(update={"window": profile.window.size})
            profile.presets[preset] = Profile(route, self._config, profile.window.fields, engine)
        return profile.presets[preset]

    def reload(self) -> None:
        """Open and try the models again, then switch to them at once. If one is broken, the old ones stay."""
        engines = self._open()
        for model in dict.fromkeys(engine.model for engine in engines):
            model.verify()
        for engine, profile in zip(engines, self._profiles, strict=True):
            if engine.model.starter and not profile.engine.model.starter:
                raise ModelError(f"{profile.engine.model.folder}: the model is gone")
            _classify_a_sample(engine)
        with self._reloading:
            self._switch(engines, self.default.edits.listed)

    def reload_edits(self) -> None:
        """Read the edits again, and switch to them at once. If the file is broken, the old ones stay."""
        with self._reloading:
            engines = [profile.engine for profile in self._profiles]
            self._switch(engines, read_edits(self._config.edits))

    def _switch(self, engines: list[Engine], listed: EditList) -> None:
        """New edits change the fingerprints, so no cached answer outlives them."""
        distinct = list(dict.fromkeys(engines))
        edited = dict(zip(distinct, with_edits(listed, *distinct), strict=True))
        for engine in edited.values():
            engine.edits.prepare()
        of_tags, routed = tag_fields(self._config, self._registry), zip(self._routes, engines, strict=True)
        self._profiles: list[Profile] = [
            Profile(route, self._config, self._fields, edited[engine], of_tags) for route, engine in routed
        ]
        self.plans: Memory[Any] = Memory(PLAN_BYTES)
        """The plans of recent requests. Those of the old profiles would keep a replaced model mapped."""

    def _open(self) -> list[Engine]:
        """Each route's engine."""
        models: dict[Path | None, Model] = {}
        engines: dict[tuple[Path | None, str], Engine] = {}
        opened = []
        for route in self._routes:
            folder, method = route.model or self._config.model, route.method or self._config.method
            if folder not in models:
                models[folder] = open_model(folder, self._registry, copy=True)
            key = folder, method.resolved().model_dump_json()
            if key not in engines:
                engines[key] = Engine(models[folder], method, self._registry, self._store)
            opened.append(engines[key])
        return opened


def _classify_a_sample(engine: Engine) -> None:
    name = " ".join(engine.model.tree.path(1))
    engine.classify(Search(name, [Hit("1", name), Hit("2", snippet=name)]))
