"""The cache.redis section, and the forms of its URL."""

import ssl
from dataclasses import dataclass, field
from typing import Annotated, Any, Self
from urllib.parse import unquote, urlsplit

from pydantic import BeforeValidator, Field, SecretStr, field_validator, model_validator

from dcproxy.contracts.plugin import ConfigPath, Options, invalid_key

SCHEMES = ("redis", "rediss", "redis+sentinel", "rediss+sentinel", "redis+cluster", "rediss+cluster", "unix")
_ESCAPE = "percent-encode a password's special characters, or give it as cache.redis.password"


@dataclass(frozen=True)
class Address:
    """What a Redis URL says. `topology` is standalone, sentinel, cluster or unix."""

    topology: str
    tls: bool = False
    hosts: tuple[tuple[str, int], ...] = ()
    name: str = ""
    """The name of Sentinel's master, or the path of the socket."""
    database: int = 0
    username: str | None = None
    password: str | None = field(default=None, repr=False)


def parse_address(url: str) -> Address:
    """Raises ValueError, whose message never repeats the URL, since that may hold a password."""
    scheme, _, rest = url.strip().partition("://")
    scheme = scheme.lower().replace("valkey", "redis")
    if scheme not in SCHEMES or not rest:
        raise ValueError(
            f"expected a URL such as redis://localhost:6379; the schemes are {', '.join(SCHEMES)}"
        )
    if "?" in rest or "#" in rest:
        raise ValueError(f"the URL takes no `?` or `#`: set options under cache.redis, and {_ESCAPE}")
    if scheme == "unix":
        return Address("unix", name=unquote(rest))
    protocol, _, topology = scheme.partition("+")
    credentials, _, rest = rest.rpartition("@")
    username, _, password = (unquote(part) or None for part in credentials.partition(":"))
    hosts, _, path = rest.partition("/")
    nodes = tuple(_host(host, 26379 if topology == "sentinel" else 6379) for host in hosts.split(","))
    if len(nodes) > 1 and not topology:
        raise ValueError("several hosts need the scheme redis+sentinel or redis+cluster")
    name, database = _path(path.strip("/"), topology)
    return Address(topology or "standalone", protocol == "rediss", nodes, name, database, username, password)


def _host(text: str, default_port: int) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{text.strip()}")
        if parts.hostname:
            return parts.hostname, parts.port or default_port
    except ValueError:
        pass
    raise ValueError("expected HOST or HOST:PORT after the scheme, with a port up to 65535")


def _path(path: str, topology: str) -> tuple[str, int]:
    name = ""
    if topology == "sentinel":
        name, _, path = path.partition("/")
        if not name:
            raise ValueError(
                "Sentinel needs the master's name, as in redis+sentinel://a:26379,b:26379/mymaster"
            )
    if path and not path.isdecimal():
        raise ValueError("the end of the URL must be a database's number")
    if topology == "cluster" and int(path or 0):
        raise ValueError("a cluster has only database 0")
    return unquote(name), int(path or 0)


def _text(given: Any) -> Any:
    """An empty value, as from an empty environment variable, is no value."""
    return None if given == "" else given


Secret = Annotated[SecretStr | None, BeforeValidator(_text)]


class RedisTlsSettings(Options):
    """Certificates for a `rediss` URL."""

    ca_file: ConfigPath | None = None
    """PEM certificates to trust besides the system's."""
    cert_file: ConfigPath | None = None
    """The client's PEM certificate, if Redis asks for one."""
    key_file: ConfigPath | None = None
    """Its unencrypted key, unless `cert_file` holds that too."""
    check_hostname: bool = True
    """Whether the certificate must name the host. Sentinel and Cluster often announce bare addresses."""

    @model_validator(mode="after")
    def _load_files(self) -> Self:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if self.key_file and not self.cert_file:
            raise invalid_key("key_file", "needs a cert_file")
        try:
            if self.ca_file:
                context.load_verify_locations(self.ca_file)
        except OSError as error:
            raise invalid_key("ca_file", f"cannot be read as PEM certificates: {error.strerror}") from None
        try:
            if self.cert_file:
                context.load_cert_chain(self.cert_file, self.key_file, password="")
        except OSError as error:
            raise invalid_key("cert_file", f"cannot be read with its key: {error.strerror}") from None
        return self


class RedisSettings(Options):
    """The Redis or Valkey that instances share."""

    url: Secret = None
    """`redis://HOST:PORT/DB`, `redis+sentinel://HOST,HOST/MASTER`, `redis+cluster://HOST,HOST` or
    `unix:///PATH`; `rediss` for TLS, and `valkey` works too. It may hold `user:password@`, but no
    `?options`. Unset: each worker caches for itself."""
    username: str | None = None
    """The ACL user. Overrides one in the URL. It needs `~dcproxy:* +mget +set +del +ping`, `+select` for a
    database other than 0, and `+cluster|slots +command` on a cluster."""
    password: Secret = None
    """The password. Overrides one in the URL."""
    sentinel_password: Secret = None
    """The password of the sentinels themselves, if they have one."""
    tls: RedisTlsSettings = RedisTlsSettings()
    """Certificates for a `rediss` URL."""
    prefix: str = Field(default="dcproxy", pattern=r"^[\w.:-]{1,64}$")
    """The start of every key."""
    key_secret: Secret = None
    """Mixed into every key, so that a reader of Redis cannot test guesses of queries or credentials. Give
    all instances the same."""
    timeout_ms: float = Field(default=50, gt=0, le=60_000)
    """The longest that one search waits for Redis, over all caches together."""
    retry_seconds: float = Field(default=1, ge=0.01, le=3600)
    """After three failures in a row, the pause between attempts to reconnect. No search waits for Redis
    meanwhile."""

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            parse_address(url.get_secret_value())
        return url

    @model_validator(mode="after")
    def _check_tls(self) -> Self:
        if self.tls.model_dump(exclude_defaults=True) and self.address and not self.address.tls:
            raise invalid_key("tls", "has no effect unless the URL begins with `rediss`")
        return self

    @property
    def address(self) -> Address | None:
        return parse_address(self.url.get_secret_value()) if self.url else None
