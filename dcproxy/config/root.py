"""The top level of config.yaml."""

from typing import Any

from pydantic import Field, field_validator

from dcproxy.config.build import BuildSettings
from dcproxy.config.cache import CacheSettings
from dcproxy.config.choice import Choice, DirectoryChoice, SearchChoice
from dcproxy.config.method import MethodSettings
from dcproxy.config.operation import ListenSettings, LogSettings, MetricsSettings
from dcproxy.config.proxy import EVERY_INDEX, ProxySettings, Route, UpstreamSettings
from dcproxy.config.tags import TagSettings
from dcproxy.contracts.plugin import ConfigPath, Options
from dcproxy.contracts.search import Fields


class Config(Options):
    """Every setting."""

    model: ConfigPath | None = None
    """The folder that `dcproxy build` wrote. Unset: the starter directory."""
    method: MethodSettings = MethodSettings()
    """How hits are classified."""
    edits: ConfigPath | None = None
    """The file that renames, merges, hides and pins. A change takes effect without a restart."""
    search: SearchChoice = Field(Choice(name=""), validate_default=True)
    """The search source: the kind of backend, with its options. Unset: the backend is asked."""
    upstream: UpstreamSettings = UpstreamSettings()
    """Where the backend is."""
    proxy: ProxySettings = ProxySettings()
    """The window, the time budget and the limits."""
    routes: tuple[Route, ...] = ()
    """Other settings for particular indices or collections."""
    tags: TagSettings | None = None
    """The field that `dcproxy tag` writes topics into. Searches then count and filter by it."""
    live: DirectoryChoice | None = None
    """A live directory to ask beside each search."""
    listen: ListenSettings = ListenSettings()
    """Where the proxy listens."""
    cache: CacheSettings = CacheSettings()
    """The caches, in the process and in Redis."""
    metrics: MetricsSettings = MetricsSettings()
    """Prometheus metrics."""
    log: LogSettings = LogSettings()
    """What is logged."""
    build: BuildSettings = BuildSettings()
    """How `dcproxy build` makes a model."""

    @field_validator("search", mode="before")
    @classmethod
    def _options_need_no_name(cls, given: Any) -> Any:
        """The empty name stands for the search source that says it is the usual one."""
        return {"name": ""} | (given or {}) if isinstance(given, dict | None) else given

    def fields_for(self, index: str = "") -> Fields:
        """Where the text and the own category of an index's hits are."""
        route = self.route_for(index or self.search.options.get("index", ""))
        return route.fields or Fields.model_validate(self.search.options.get("fields"))

    def route_for(self, index: str) -> Route:
        return next((route for route in self.routes if route.matches(index)), EVERY_INDEX)
