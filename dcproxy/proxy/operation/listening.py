"""The ports, which are bound once and shared by all workers, and the listener's TLS."""

import errno
import os
import socket
import ssl
from contextlib import suppress
from pathlib import Path
from time import perf_counter

from yarl import URL

from dcproxy.config.operation import ListenSettings
from dcproxy.errors import ConfigError, DcproxyError

BACKLOG = 2048
_PROMPT_SECONDS = 0.00003


def bind(host: str, port: int, port_setting: str) -> socket.socket:
    """A listening socket. `port_setting` tells a user where to choose another port."""
    family, flags = (socket.AF_INET6, socket.AI_NUMERICHOST) if ":" in host else (socket.AF_INET, 0)
    try:
        address = socket.getaddrinfo(host.strip("[]"), port, family, socket.SOCK_STREAM, flags=flags)[0][4]
    except (OSError, UnicodeError):
        raise ConfigError(f"cannot listen on {host!r}: expected an address such as 127.0.0.1") from None
    try:
        return socket.create_server(
            address, family=family, backlog=BACKLOG, dualstack_ipv6=address[0] == "::"
        )
    except OSError as error:
        advice = f"; choose another with {port_setting}" if error.errno == errno.EADDRINUSE else ""
        cause = os.strerror(error.errno or 0)
        raise DcproxyError(f"cannot listen on {host} port {port}: {cause}{advice}") from None


def close_after_accepting(listener: socket.socket) -> list[socket.socket]:
    """The callers that wait in the port's queue, which closing would reset.

    It is closed just after a look finds the queue empty. A look that another thread held up does not count.
    """
    callers = []
    with listener, suppress(OSError):
        listener.setblocking(False)
        for _ in range(BACKLOG):
            start = perf_counter()
            try:
                callers.append(listener.accept()[0])
            except BlockingIOError:
                if perf_counter() - start < _PROMPT_SECONDS:
                    break
    return callers


def address_of(listener: socket.socket, tls: bool = False) -> str:
    host, port = listener.getsockname()[:2]
    return str(URL.build(scheme="https" if tls else "http", host=host, port=port))


class Certificate:
    """The listener's TLS context, whose certificate can be renewed while it serves."""

    def __init__(self, cert_file: Path, settings: ListenSettings) -> None:
        self.files = [file for file in (cert_file, settings.key_file) if file]
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._load(self.context)
        if authorities := settings.client_ca_file:
            self.context.verify_mode = ssl.CERT_REQUIRED
            try:
                self.context.load_verify_locations(authorities)
            except OSError as error:
                raise ConfigError(f"listen.client_ca_file: cannot use {authorities}: {error}") from None

    async def renew(self) -> None:
        self._load(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))  # A failed load would spoil the context in use.
        self._load(self.context)

    def _load(self, context: ssl.SSLContext) -> None:
        try:
            context.load_cert_chain(self.files[0], self.files[-1], password="")
        except OSError as error:
            raise ConfigError(
                "listen.cert_file: expected a PEM certificate and its unencrypted key in"
                f" {' and '.join(map(str, self.files))}: {error}"
            ) from None
