import pytest

from tests.directories import make_model
from tests.filtering.shops import PRODUCTS, SHOPS
from tests.indexes import FIELD
from tests.proxies import RunningProxy


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("filtering") / "model").folder


@pytest.fixture(scope="session")
def shop_on(request, tmp_path_factory, model):
    """Gives the shop on the server of that name. All is tagged but the products whose price is below 12."""
    shops = {}

    def open_shop(kind):
        if kind not in shops:
            shop = SHOPS[kind](request.getfixturevalue(kind), tmp_path_factory.mktemp(kind), model)
            shop.stock(list(PRODUCTS.values()))
            shop.tag()
            stamp = shop.documents()["p0"][FIELD][-1]
            for product in PRODUCTS.values():
                if product["price"] < 12:
                    shop.replace(product)
                elif product["title"] == "Qwzx":
                    shop.replace(product | {FIELD: [stamp]})
            shop.documents()
            shops[kind] = shop
        return shops[kind]

    return open_shop


@pytest.fixture(params=SHOPS)
def shop(request, shop_on):
    return shop_on(request.param)


@pytest.fixture
def proxy_for(started, model):
    """Starts a proxy with these settings before a shop, or before the gateway at `url`."""
    return lambda shop, url=None, **settings: started(
        RunningProxy(url or shop.server.url, **{"model": model, "search": shop.kind, **settings})
    )
