"""The listen, metrics and log sections."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from dcproxy.contracts.plugin import ConfigPath, Options, invalid_key


def _lower(given: Any) -> Any:
    return given.lower() if isinstance(given, str) else given


class ListenSettings(Options):
    """Where and how the proxy serves."""

    host: str = Field(default="127.0.0.1", min_length=1)
    """The address to bind. `0.0.0.0` or `::` accepts callers from other machines."""
    port: int = Field(default=8080, ge=0, le=65535)
    """The port. 0 picks a free one."""
    workers: int = Field(default=1, ge=1, le=256)
    """Processes that share the port and the mapped model. Use one for each core. More than one needs Linux
    or macOS."""
    cert_file: ConfigPath | None = None
    """A PEM certificate chain. With it, the port speaks HTTPS only. A renewed one is picked up without a
    restart."""
    key_file: ConfigPath | None = None
    """The certificate's unencrypted key, unless `cert_file` holds it."""
    client_ca_file: ConfigPath | None = None
    """PEM certificates. With them, every caller must present a certificate that they signed. It is not
    passed on to the backend."""
    drain_delay_seconds: float = Field(default=0, ge=0, le=3600)
    """After SIGTERM, how long to go on accepting while `ready` fails, for a load balancer to notice."""
    drain_seconds: float = Field(default=25, ge=0, le=86_400)
    """After that, how long the requests under way may take to finish."""
    silence_seconds: float = Field(default=30, gt=0, le=86_400)
    """How long a caller may stay silent on a new connection or in a request, or leave a response unread."""
    frozen_seconds: float = Field(default=10, ge=1, le=86_400)
    """With several workers, how long one may stand still before it is killed and replaced."""
    reload_seconds: float = Field(default=2, ge=0, le=86_400)
    """How often to look for a new model, edits file or certificate. 0: only on SIGHUP."""

    @model_validator(mode="after")
    def _tls_has_certificate(self) -> Self:
        for key in ("key_file", "client_ca_file"):
            if getattr(self, key) and not self.cert_file:
                raise invalid_key(key, "needs cert_file")
        return self


class MetricsSettings(Options):
    """Prometheus metrics."""

    port: int | None = Field(default=None, ge=1, le=65535)
    """Serve the metrics at `/metrics` on this port, over plain HTTP, and not on the proxy's own."""
    host: str | None = Field(default=None, min_length=1)
    """The address to bind for `port`. Unset: `listen.host`."""
    recent_hits: int = Field(default=20_000, ge=1000, le=1_000_000)
    """How many of the latest classified hits the drift exponent is fitted to."""

    @model_validator(mode="after")
    def _host_has_port(self) -> Self:
        if self.host and not self.port:
            raise invalid_key("host", "needs port")
        return self


class LogSettings(Options):
    """What is written to standard error."""

    level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(_lower)] = "info"
    """The least severe lines to write."""
    format: Annotated[Literal["auto", "json", "text"], BeforeValidator(_lower)] = "auto"
    """`auto`: text on a terminal, otherwise one JSON object a line."""
    requests: bool = False
    """Write a line for every request, and not only for failures."""
    queries: bool = False
    """Include query text, and the messages of unexpected errors, which may quote it."""
