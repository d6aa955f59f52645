"""Sentinel, Cluster and certificates. `started` is the fixture that starts and ends a server."""

import redis

from tests.certificates import self_signed
from tests.servers import Redis, free_port, wait_until

PASSWORD = "p@ss/w:rd,1"
SENTINEL_PASSWORD = "watching"


class Certificate:
    """Self-signed, for 127.0.0.1. Servers and clients both use it."""

    def __init__(self, folder, name="IP:127.0.0.1"):
        self.cert, self.key = self_signed(folder, "test", name)
        self.lines = [
            f"tls-cert-file {self.cert}",
            f"tls-key-file {self.key}",
            f"tls-ca-cert-file {self.cert}",
        ]
        self.settings = {"ca_file": self.cert, "cert_file": self.cert, "key_file": self.key}
        self.options = {"ssl_ca_certs": self.cert, "ssl_certfile": self.cert, "ssl_keyfile": self.key}


class _Secured:
    """Servers with a password and, given a certificate, TLS."""

    def __init__(self, certificate):
        self.tls = certificate is not None
        self.scheme = "rediss" if self.tls else "redis"
        self.tls_lines = [*certificate.lines, "tls-replication yes"] if self.tls else []
        self.lines = [*self.tls_lines, f"requirepass {PASSWORD}", f"masterauth {PASSWORD}"]
        self.lines += ["repl-diskless-sync-delay 0"]
        self.settings = {"password": PASSWORD} | ({"tls": certificate.settings} if self.tls else {})
        self.options = certificate.options if self.tls else {}

    def ask(self, server, *command, password=PASSWORD):
        with server.client(password=password, protocol=2, **self.options) as client:
            return client.execute_command(*command)

    def wait_for_replica(self, replica):
        wait_until(lambda: self.ask(replica, "INFO").get("master_link_status") == "up", what="the replica")


class Sentinels(_Secured):
    """A master, a replica and one sentinel. The URL first names a sentinel that is not there."""

    def __init__(self, started, certificate=None):
        super().__init__(certificate)
        self.master = started(Redis(*self.lines, tls=self.tls))
        self.replica = started(Redis(*self.lines, f"replicaof 127.0.0.1 {self.master.port}", tls=self.tls))
        self.wait_for_replica(self.replica)
        watch = [
            f"sentinel monitor main 127.0.0.1 {self.master.port} 1",
            f"sentinel auth-pass main {PASSWORD}",
            "sentinel down-after-milliseconds main 1500",
            "sentinel failover-timeout main 3000",
            f"requirepass {SENTINEL_PASSWORD}",
        ]
        self.sentinel = started(Redis(*self.tls_lines, *watch, sentinel=True, tls=self.tls))
        wait_until(
            lambda: self.ask(self.sentinel, "SENTINEL", "REPLICAS", "main", password=SENTINEL_PASSWORD)
        )
        self.url = f"{self.scheme}+sentinel://127.0.0.1:{free_port()},127.0.0.1:{self.sentinel.port}/main/2"
        self.settings["sentinel_password"] = SENTINEL_PASSWORD


class Cluster(_Secured):
    """Three masters, and a replica of the first."""

    def __init__(self, started, certificate=None):
        super().__init__(certificate)
        self.lines += [
            "cluster-enabled yes",
            "cluster-node-timeout 1500",
            "cluster-replica-validity-factor 0",
        ]
        self.lines += ["tls-cluster yes"] if self.tls else []
        buses = [free_port() for _ in range(4)]
        nodes = [started(Redis(*self.lines, f"cluster-port {bus}", tls=self.tls)) for bus in buses]
        *self.masters, self.replica = nodes
        for number, master in enumerate(self.masters):
            self.ask(master, "CLUSTER", "ADDSLOTSRANGE", 16384 * number // 3, 16384 * (number + 1) // 3 - 1)
        for number, node in enumerate(nodes):
            self.ask(node, "CLUSTER", "SET-CONFIG-EPOCH", number + 1)
        for node, other, bus in (
            (n, o, b) for n in nodes for o, b in zip(nodes, buses, strict=True) if n is not o
        ):
            self.ask(node, "CLUSTER", "MEET", "127.0.0.1", other.port, bus)
        wait_until(lambda: all(b"state:ok" in self.ask(node, "CLUSTER", "INFO") for node in nodes))
        wait_until(self._replicate)
        self.wait_for_replica(self.replica)
        wait_until(lambda: all(b"slave" in self.ask(node, "CLUSTER", "NODES") for node in nodes))
        self.url = f"{self.scheme}+cluster://" + ",".join(
            f"127.0.0.1:{node.port}" for node in self.masters[:2]
        )

    def _replicate(self):
        try:
            return self.ask(
                self.replica, "CLUSTER", "REPLICATE", self.ask(self.masters[0], "CLUSTER", "MYID")
            )
        except redis.ResponseError:  # The replica has not met its master yet.
            return False
