"""The cache section."""

from pydantic import Field

from dcproxy.config.redis import RedisSettings
from dcproxy.contracts.plugin import Options


class TierSettings(Options):
    """One cache."""

    enabled: bool = True
    """Whether this cache is used at all."""
    memory_mb: float = Field(default=32, ge=0, allow_inf_nan=False)
    """Megabytes that each worker may keep in its own memory. 0: none."""
    redis: bool = True
    """Whether values are also shared through Redis, when there is one."""
    lifetime_seconds: float = Field(default=60, ge=0.001, le=31_536_000)
    """How long a value is used after it was computed."""


class ArrayTierSettings(TierSettings):
    """A cache of values that can be computed again from the model."""

    memory_mb: float = Field(default=16, ge=0, allow_inf_nan=False)
    """Megabytes that each worker may keep in its own memory. 0: none."""
    redis: bool = False
    """Whether values are also shared through Redis. That pays only if computing one is slow."""
    lifetime_seconds: float = Field(default=86_400, ge=0.001, le=31_536_000)
    """How long a value is used after it was computed."""


class RowTierSettings(ArrayTierSettings):
    """The cache of count rows."""

    enabled: bool = False
    """Whether this cache is used at all. A model on local disk gives its rows more quickly."""


class LiveTierSettings(TierSettings):
    """The cache of a live directory's answers."""

    memory_mb: float = Field(default=16, ge=0, allow_inf_nan=False)
    """Megabytes that each worker may keep in its own memory. 0: none."""
    lifetime_seconds: float = Field(default=3600, ge=0.001, le=31_536_000)
    """How long a value is used after it was computed."""


class PhraseTierSettings(TierSettings):
    """The cache of the phrases that callers were shown."""

    memory_mb: float = Field(default=8, ge=0, allow_inf_nan=False)
    """Megabytes that each worker may keep in its own memory. 0: none."""
    lifetime_seconds: float = Field(default=3600, ge=0.001, le=31_536_000)
    """How long a value is used after it was computed."""


class CacheSettings(Options):
    """The caches, in the process and in Redis."""

    redis: RedisSettings = RedisSettings()
    """The Redis or Valkey that instances share."""
    windows: TierSettings = TierSettings()
    """Windows with their answers, by search, filters and credentials."""
    live: LiveTierSettings = LiveTierSettings()
    """A live directory's answers, by query."""
    phrases: PhraseTierSettings = PhraseTierSettings()
    """The ids of the phrases in recent trees, so that one without hits is empty and not unknown."""
    models: ArrayTierSettings = ArrayTierSettings()
    """Pruned models, by their candidates."""
    rows: RowTierSettings = RowTierSettings()
    """Count rows, by category."""
