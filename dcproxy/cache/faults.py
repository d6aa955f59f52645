"""What redis-py raises, as a label for metrics and as words for the log."""

from redis import exceptions
from redis.asyncio.sentinel import MasterNotFoundError

from dcproxy.cache.observer import Fault

_FAULTS: dict[Fault, tuple[type[Exception], ...]] = {
    "timeout": (TimeoutError, exceptions.TimeoutError),
    "denied": (exceptions.AuthenticationError, exceptions.NoPermissionError),
    "full": (exceptions.OutOfMemoryError,),
    "connection": (
        *(OSError, exceptions.ConnectionError, exceptions.ReadOnlyError),
        *(exceptions.ClusterError, exceptions.RedisClusterException),
    ),
}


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
