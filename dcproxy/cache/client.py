"""One face for standalone Redis, Sentinel and Cluster."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from redis import exceptions
from redis.asyncio import Redis, RedisCluster, Sentinel
from redis.asyncio.cluster import ClusterNode
from redis.asyncio.retry import Retry
from redis.asyncio.sentinel import MasterNotFoundError
from redis.backoff import NoBackoff

from dcproxy.cache.observer import Fault
from dcproxy.cache.values import Command, Values
from dcproxy.config.redis import Address, RedisSettings

SOCKET_SECONDS = 1.0
"""How long a connection or a reply may take in the background. Searches stop waiting much sooner."""

Client = Any
"""A `Redis` or a `RedisCluster`. redis-py's own annotations do not tell which methods are awaited."""
_FAULTS: dict[Fault, tuple[type[Exception], ...]] = {
    "timeout": (TimeoutError, exceptions.TimeoutError),
    "denied": (exceptions.AuthenticationError, exceptions.NoPermissionError),
    "full": (exceptions.OutOfMemoryError,),
    "connection": (
        *(OSError, exceptions.ConnectionError, exceptions.ReadOnlyError),
        *(exceptions.ClusterError, exceptions.RedisClusterException),
    ),
}


async def read(client: Client, names: Sequence[bytes]) -> Values:
    values: Values = await (client.mget_nonatomic if isinstance(client, RedisCluster) else client.mget)(names)
    return values


async def run(client: Client, commands: Sequence[Command]) -> list[object]:
    """Each command's reply, or the error with which Redis refused it. Each node gets one round trip."""
    pipeline = client.pipeline(transaction=False)
    for command in commands:
        pipeline.execute_command(*command)
    return list(await pipeline.execute(raise_on_error=False))


async def ping(client: Client) -> None:
    """Hear from every node that holds keys."""
    await client.ping(**({"target_nodes": client.PRIMARIES} if isinstance(client, RedisCluster) else {}))


@asynccontextmanager
async def open_client(address: Address, settings: RedisSettings) -> AsyncIterator[Client]:
    """A client that looks for the master or the cluster's nodes afresh."""
    transport = _transport(address, settings)
    password = settings.password.get_secret_value() if settings.password else address.password
    options = {**transport, "username": settings.username or address.username, "password": password}
    async with AsyncExitStack() as stack:
        redis: Redis | RedisCluster
        if address.topology == "cluster":
            redis = RedisCluster(startup_nodes=[ClusterNode(*host) for host in address.hosts], **options)
        elif address.topology == "sentinel":
            own = settings.sentinel_password and settings.sentinel_password.get_secret_value()
            sentinel = Sentinel(address.hosts, sentinel_kwargs={**transport, "password": own})
            for watcher in sentinel.sentinels:
                stack.push_async_callback(watcher.aclose)
            redis = sentinel.master_for(address.name, db=address.database, **options)
        elif address.topology == "unix":
            redis = Redis(unix_socket_path=address.name, **options)
        else:
            host, port = address.hosts[0]
            redis = Redis(host=host, port=port, db=address.database, **options)
        stack.push_async_callback(redis.aclose)
        yield redis


def _transport(address: Address, settings: RedisSettings) -> dict[str, Any]:
    """redis-py retries by default, which would turn an outage into seconds of waiting."""
    seconds = max(SOCKET_SECONDS, settings.timeout_ms / 1000)
    options = {
        "protocol": 2,
        "retry": Retry(NoBackoff(), 0),
        "socket_timeout": seconds,
        "socket_connect_timeout": seconds,
        "socket_keepalive": True,
    }
    if not address.tls:
        return options
    tls = settings.tls
    files = {"ssl_ca_certs": tls.ca_file, "ssl_certfile": tls.cert_file, "ssl_keyfile": tls.key_file}
    paths = {option: str(file) for option, file in files.items() if file}
    return {**options, **paths, "ssl": True, "ssl_check_hostname": tls.check_hostname}


def fault_of(error: Exception) -> Fault:
    if isinstance(error, exceptions.RedisClusterException) and isinstance(error.__cause__, Exception):
        return fault_of(error.__cause__)
    return next((fault for fault, kinds in _FAULTS.items() if isinstance(error, kinds)), "error")


def describe(error: Exception) -> str:
    if isinstance(error, MasterNotFoundError):  # Its own text lists the connections' options.
        return "no sentinel names a working master; check the master's name and cache.redis.sentinel_password"
    if isinstance(error, exceptions.MovedError | exceptions.ClusterCrossSlotError):
        return "the server is part of a cluster; use the scheme redis+cluster"
    if isinstance(error, TimeoutError):
        return "no reply within cache.redis.timeout_ms"
    return str(error) or type(error).__name__
