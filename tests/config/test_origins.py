import pytest
from pydantic import ValidationError

from dcproxy.config.proxy import ProxySettings


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("https://shop.example", "https://shop.example"),
        (" HTTPS://Shop.Example:443/ ", "https://shop.example"),
        ("http://localhost:3000", "http://localhost:3000"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_an_origin_is_kept_as_a_browser_sends_it(typed, sent):
    assert ProxySettings(cors_origins=typed).cors_origins == (sent,)


@pytest.mark.parametrize(
    "typed",
    ["*", "null", "shop.example", "https://*.example", "https://shop.example/a", "https://a:b@c.example"],
)
def test_anything_but_an_origin_is_refused(typed):
    with pytest.raises(ValidationError, match="cors_origins"):
        ProxySettings(cors_origins=[typed])
