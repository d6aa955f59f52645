import json
from html import escape

import pytest
from playwright.sync_api import expect, sync_playwright

from dcproxy.contracts.directory import Attribution, Listing
from tests.directories import LISTINGS, make_model
from tests.proxies import RunningProxy
from tests.servers import find_program

expect.set_options(timeout=20_000)

HOSTILE = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script>'
DOCUMENTS = [
    ("Jaguar habitat", "The big cat hunts prey in the rainforest.", "https://example.org/cat"),
    ("Jaguar cubs", "A wild cat, a predator like the leopard.", "https://example.org/cubs"),
    (
        "Jaguar and boa",
        "A constrictor snake, a reptile with scales like the viper.",
        "https://example.org/boa",
    ),
    ("Jaguar dealer", "Used luxury cars, sedan and coupe.", "https://example.org/car"),
    # The proxy strips tags and then reads entities, so this reaches the page as markup.
    (f"{escape(HOSTILE)} poison", f"arsenic cyanide {escape(HOSTILE)}", " JavaScript:window.hacked=1"),
    ("poison " + "x" * 300, "arsenic cyanide", "data:text/html,<script>window.hacked=1</script>"),
]


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    records = [
        *LISTINGS,
        *[Listing((HOSTILE, "Toxins"), "poison", "arsenic cyanide")] * 3,
        Attribution("A sample directory", "https://example.org/credit"),
        Attribution(HOSTILE, "javascript:window.hacked=1"),
    ]
    lines = [json.dumps(dict(zip(("title", "description", "url"), each, strict=True))) for each in DOCUMENTS]
    (folder / "documents.jsonl").write_text("\n".join(lines))
    search = {"name": "embedded", "documents": folder / "documents.jsonl"}
    return {"model": make_model(folder / "model", records).folder, "search": search}


@pytest.fixture(scope="module")
def site(settings):
    with RunningProxy(examples=["jaguar"], **settings) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def browser():
    program = find_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, site):
    """Fails the test on a script error, a breach of the security policy or a request to another host."""
    page, faults = browser.new_page(base_url=f"{site.url}/_dcproxy/"), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    page.close()
    assert not faults


@pytest.fixture
def hostile():
    return HOSTILE
