import pytest

from dcproxy.config.load import load_config
from dcproxy.config.redis import Address
from dcproxy.config.registry import Registry
from dcproxy.errors import ConfigError


def load(**settings):
    return load_config(None, Registry(), {"cache.redis": settings}).cache.redis


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("", None),
        (" REDIS://Cache/ ", Address("standalone", False, (("cache", 6379),))),
        ("valkeys://[::1]:7000/2", Address("standalone", True, (("::1", 7000),), database=2)),
        ("redis://me:a%23b@/c@h", Address("standalone", False, (("h", 6379),), "", 0, "me", "a#b@/c")),
        ("redis+sentinel://a, b:1/main/3", Address("sentinel", False, (("a", 26379), ("b", 1)), "main", 3)),
        ("rediss+cluster://a,b/0", Address("cluster", True, (("a", 6379), ("b", 6379)))),
        ("unix:///run/redis.sock", Address("unix", name="/run/redis.sock")),
    ],
)
def test_urls(url, address):
    assert load(url=url).address == address


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("localhost:6379", "such as redis://localhost:6379"),
        ("http://:hunter2@h", "the schemes are"),
        ("redis://:hunter2@", "expected HOST"),
        ("redis://me:hunter2", "expected HOST"),
        ("redis://:hunter2@h:70000", "up to 65535"),
        ("redis://:hunter2#@h", "percent-encode"),
        ("redis://:hunter2@h?socket_timeout=9", "set options under cache.redis"),
        ("redis://:hunter2@a,b", "several hosts"),
        ("redis://:hunter2@h/cache", "database's number"),
        ("redis+sentinel://:hunter2@h", "master's name"),
        ("redis+cluster://:hunter2@h/1", "only database 0"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(url, message):
    with pytest.raises(ConfigError, match=rf"cache\.redis\.url: .*{message}") as caught:
        load(url=url)
    assert "hunter2" not in str(caught.value)


def test_secrets_are_never_shown():
    settings = load(url="redis://:hunter2@h", password="hunter2", sentinel_password="hunter2")
    assert "hunter2" not in f"{settings!r} {settings.address!r} {settings.model_dump_json()}"


@pytest.mark.parametrize(
    ("tls", "message"),
    [
        ({"ca_file": "absent.pem"}, "ca_file: cannot be read.*No such file"),
        ({"ca_file": __file__}, "ca_file: cannot be read as PEM"),
        ({"cert_file": __file__}, "cert_file: cannot be read"),
        ({"key_file": __file__}, "key_file: needs a cert_file"),
    ],
)
def test_wrong_certificates_stop_start_up(tls, message):
    with pytest.raises(ConfigError, match=message):
        load(url="rediss://h", tls=tls)


def test_tls_settings_beside_a_plain_url_are_a_mistake():
    with pytest.raises(ConfigError, match="unless the URL begins with `rediss`"):
        load(url="redis://h", tls={"check_hostname": False})
