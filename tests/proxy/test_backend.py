import ssl

import pytest

from dcproxy.errors import ConfigError
from tests.certificates import self_signed
from tests.elastic import JAGUAR, serve_documents
from tests.proxies import MockBackend, RunningProxy


def test_tls_needs_the_private_ca_and_the_client_certificate(proxy_with, started, tmp_path):
    server, client = self_signed(tmp_path, "server"), self_signed(tmp_path, "client")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=client[0])
    tls.load_cert_chain(*server)
    tls.verify_mode = ssl.CERT_REQUIRED
    backend = started(MockBackend(serve_documents, tls))
    identity = {"cert_file": client[0], "key_file": client[1]}

    def search(url=backend.url, **upstream):
        return proxy_with(url, upstream=upstream).send("POST", "/docs/_search", JAGUAR)

    assert search(ca_file=server[0], **identity).state == "classified"
    assert search(ca_file=server[0]).status == 502
    assert "upstream.ca_file" in search(**identity).json["error"]["reason"]
    assert search(f"https://localhost:{backend.port}", ca_file=server[0], **identity).status == 502


@pytest.mark.parametrize("key", ["ca_file", "cert_file"])
def test_a_bad_pem_file_stops_start_up(tmp_path, key):
    (tmp_path / "bad.pem").write_text("no")
    with pytest.raises(ConfigError, match=f"upstream.{key}"):
        RunningProxy("https://127.0.0.1:1", upstream={key: tmp_path / "bad.pem"})


def test_a_backend_must_be_named():
    with pytest.raises(ConfigError, match="--upstream"):
        RunningProxy()


@pytest.mark.parametrize(
    "url", ["localhost:9200", "ftp://x", "http://", "http://x?a=1", "http://me:secret@x"]
)
def test_the_address_is_checked_and_never_shown(url):
    with pytest.raises(ValueError, match=r"upstream\.url") as raised:
        RunningProxy(url)
    assert "secret" not in str(raised.value)
