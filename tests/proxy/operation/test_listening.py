import http.client
import shutil
import ssl
from contextlib import closing, suppress

import pytest

from dcproxy.config.operation import ListenSettings
from dcproxy.errors import ConfigError
from dcproxy.proxy.operation.listening import Certificate, bind
from tests.cache import topologies
from tests.servers import wait_until


@pytest.fixture
def pairs(tmp_path):
    folders = [tmp_path / "first", tmp_path / "second"]
    for folder in folders:
        folder.mkdir()
    return [topologies.Certificate(folder) for folder in folders]


def status_over_tls(proxy, trusted, presented=None):
    """None if the handshake fails."""
    context = ssl.create_default_context(cafile=trusted)
    if presented:
        context.load_cert_chain(presented.cert, presented.key)
    connection = http.client.HTTPSConnection("127.0.0.1", proxy.port, timeout=30, context=context)
    with closing(connection), suppress(ssl.SSLError, ConnectionError):
        connection.request("GET", "/")
        return connection.getresponse().status


def test_a_renewed_certificate_is_used_but_not_before_its_key_arrives(serve, pairs, tmp_path):
    old, new = pairs
    trusts_old = shutil.copy(old.cert, tmp_path / "old.pem")
    proxy = serve(listen={"cert_file": old.cert, "key_file": old.key, "reload_seconds": 0.1})
    assert proxy.logged("listening")[0]["url"] == f"https://127.0.0.1:{proxy.port}"
    shutil.copy(new.cert, old.cert)
    wait_until(lambda: proxy.logged("refused the new certificate"))
    assert status_over_tls(proxy, trusts_old) == 200
    shutil.copy(new.key, old.key)
    wait_until(lambda: proxy.logged("reloaded the certificate"))
    assert (status_over_tls(proxy, new.cert), status_over_tls(proxy, trusts_old)) == (200, None)


def test_only_callers_with_a_signed_certificate_get_in(serve, pairs):
    server, client = pairs
    proxy = serve(listen={"cert_file": server.cert, "key_file": server.key, "client_ca_file": client.cert})
    assert [status_over_tls(proxy, server.cert, shown) for shown in (client, server, None)] == [
        200,
        None,
        None,
    ]


def test_unusable_tls_files_are_named(pairs, tmp_path):
    first, second = pairs
    for key, wrong in [
        ("key_file", second.key),
        ("key_file", tmp_path / "no"),
        ("client_ca_file", first.key),
    ]:
        settings = ListenSettings(**{"cert_file": first.cert, "key_file": first.key, key: wrong})
        with pytest.raises(ConfigError, match=str(wrong)):
            Certificate(first.cert, settings)


def test_a_host_with_a_port_in_it_is_a_mistake():
    with pytest.raises(ConfigError, match=r"expected an address such as 127\.0\.0\.1"):
        bind("127.0.0.1:8080", 0, "--port")
