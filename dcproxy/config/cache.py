"""The cache section."""

from typing import Any

from pydantic import Field, ValidationInfo, field_validator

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


class CacheSettings(Options):
    """The caches, in the process and in Redis."""

    redis: RedisSettings = RedisSettings()
    """The Redis or Valkey that instances share."""
    windows: TierSettings = TierSettings()
    """Windows with their answers, by search, filters and credentials."""
    live: TierSettings = TierSettings(memory_mb=16, lifetime_seconds=3600)
    """A live directory's answers, by query."""
    phrases: TierSettings = TierSettings(memory_mb=8, lifetime_seconds=3600)
    """The ids of the phrases in recent trees, so that one without hits is empty and not unknown."""
    models: TierSettings = TierSettings(memory_mb=16, redis=False, lifetime_seconds=86_400)
    """Pruned models, by their candidates."""
    rows: TierSettings = TierSettings(enabled=False, memory_mb=16, redis=False, lifetime_seconds=86_400)
    """Count rows, by category. A model on local disk gives them more quickly."""

    @field_validator("live", "phrases", "models", "rows", mode="before")
    @classmethod
    def _over_its_own_defaults(cls, given: Any, info: ValidationInfo) -> Any:
        defaults = dict(cls.model_fields[str(info.field_name)].default)
        return defaults | (given or {}) if isinstance(given, dict | None) else given
