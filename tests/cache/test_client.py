"""Passwords, TLS, Sentinel and Cluster, on real servers."""

import asyncio
from urllib.parse import quote

import pytest

from tests.cache.support import Instance, Load, until_shared
from tests.cache.topologies import PASSWORD, Certificate, Cluster, Sentinels
from tests.servers import Redis

RIGHTS = "~dcproxy:* +mget +set +del +ping"


async def shares(url, settings=None):
    async with Instance(url, settings) as a, Instance(url, settings) as b:
        await until_shared(a, b, 20)
    return not a.seen.faults + b.seen.faults


async def refusal(url, settings=None):
    """Why Redis is not used. Searches must work all the same."""
    async with Instance(url, settings) as caches:
        await caches.search(b"jaguar")
        assert caches.seen.breaker == [True]
    assert "hunter2" not in caches.link.breaker.reason
    return f"{' '.join(caches.seen.faults)}: {caches.link.breaker.reason}"


async def test_passwords(started):
    server = started(Redis(f"requirepass {PASSWORD}"))
    assert await shares(server.url, {"password": PASSWORD})
    assert await shares(f"redis://:{quote(PASSWORD, safe='')}@127.0.0.1:{server.port}/3")
    assert await shares(f"redis://default:{PASSWORD}@127.0.0.1:{server.port}")
    assert (await refusal(server.url)).startswith("denied")
    assert (await refusal(server.url, {"password": "hunter2"})).startswith("denied")


async def test_the_documented_rights_suffice(started):
    server = started(Redis("user default off", f"user proxy on >secret {RIGHTS}"))
    account = {"username": "proxy", "password": "secret"}
    assert await shares(server.url, account)
    assert (await refusal(server.url, account | {"prefix": "other"})).startswith("denied")


async def test_a_unix_socket(started):
    server = started(Redis("unixsocket redis.sock"))
    assert await shares(f"unix://{server.folder}/redis.sock")


async def test_tls_checks_both_sides(started, tmp_path):
    certificate = Certificate(tmp_path)
    server = started(Redis(*certificate.lines, tls=True))
    assert await shares(server.url, {"tls": certificate.settings})
    assert "certificate verify failed" in await refusal(server.url)
    assert (await refusal(server.url, {"tls": {"ca_file": certificate.cert}})).startswith("connection")
    assert (await refusal(f"redis://127.0.0.1:{server.port}")).startswith("connection")


async def test_tls_checks_the_name_unless_told_not_to(started, tmp_path):
    certificate = Certificate(tmp_path, "DNS:redis.example")
    server = started(Redis(*certificate.lines, tls=True))
    assert "mismatch" in await refusal(server.url, {"tls": certificate.settings})
    assert await shares(server.url, {"tls": certificate.settings | {"check_hostname": False}})


@pytest.mark.parametrize(("fault", "tls"), [("kill", True), ("freeze", False)])
async def test_sentinel_fails_over(started, tmp_path, fault, tls):
    group = Sentinels(started, Certificate(tmp_path) if tls else None)
    assert "sentinel_password" in await refusal(group.url, group.settings | {"sentinel_password": "hunter2"})
    async with Instance(group.url, group.settings) as a, Instance(group.url, group.settings) as b, Load(a, b):
        await until_shared(a, b)
        assert "db2" in group.ask(group.master, "INFO")
        getattr(group.master, fault)()
        await until_shared(a, b)
        assert group.ask(group.replica, "INFO")["role"] == "master"


@pytest.mark.parametrize(("fault", "tls"), [("kill", True), ("freeze", False)])
async def test_a_cluster_spreads_keys_and_fails_over(started, tmp_path, fault, tls):
    group = Cluster(started, Certificate(tmp_path) if tls else None)
    assert (await refusal(group.url, group.settings | {"password": "hunter2"})).startswith("denied")
    assert "redis+cluster" in await refusal(group.masters[0].url, group.settings)
    for node in (*group.masters, group.replica):
        group.ask(node, "ACL", "SETUSER", "proxy", *f"on >secret {RIGHTS} +cluster|slots +command".split())
    settings = group.settings | {"username": "proxy", "password": "secret"}
    async with Instance(group.url, settings) as a, Instance(group.url, settings) as b, Load(a, b):
        await until_shared(a, b)
        assert all(group.ask(master, "DBSIZE") for master in group.masters)
        getattr(group.masters[0], fault)()
        while group.ask(group.replica, "INFO")["role"] != "master":
            await asyncio.sleep(0.1)
        await until_shared(a, b)
