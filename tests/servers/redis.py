"""Redis: alone, or as a replica, a cluster node or a sentinel."""

import socket

import redis

from tests.servers.programs import find_program
from tests.servers.server import Server


class Redis(Server):
    """Each of `lines` is a line of redis.conf, such as `maxmemory 1mb`. With `tls`, the port speaks TLS."""

    def __init__(self, *lines, port=None, sentinel=False, tls=False):
        self.program = find_program("redis-server")
        super().__init__(port)
        self.sentinel = sentinel
        self.tls = tls
        ports = ["port 0", f"tls-port {self.port}"] if tls else [f"port {self.port}"]
        storage = [] if sentinel else ['save ""']
        (self.folder / "redis.conf").write_text("\n".join(["bind 127.0.0.1", *ports, *storage, *lines, ""]))

    @property
    def url(self):
        return f"{'rediss' if self.tls else 'redis'}://127.0.0.1:{self.port}"

    def command(self):
        return [self.program, self.folder / "redis.conf", *(["--sentinel"] if self.sentinel else [])]

    def is_ready(self):
        socket.create_connection(("127.0.0.1", self.port), timeout=5).close()
        return True

    def client(self, **options):
        return redis.Redis.from_url(self.url, **options)
