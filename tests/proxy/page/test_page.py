"""The search page in headless Chromium."""

import asyncio
import re
import threading
from urllib.parse import quote

import pytest
from aiohttp import web
from playwright.sync_api import expect

from dcproxy.contracts.answer import node_id
from tests.proxies import MockBackend, RunningProxy
from tests.proxy.page.steps import choose, search_for, topic


def test_choosing_a_topic_filters_at_once_and_the_url_holds_the_state(page):
    page.goto("./")
    page.get_by_role("link", name="jaguar").click()
    expect(page.locator(".hit")).to_have_count(4)
    expect(page.locator("#timings")).to_contain_text("ms")
    requests = []
    page.on("request", requests.append)
    choose(topic(page, "Vehicles"))
    expect(page.locator(".hit h3")).to_have_text(["Jaguar dealer"])
    expect(page.locator(".breadcrumb")).to_have_text("Vehicles › Cars › Luxury cars")
    expect(page.get_by_role("status")).to_have_text("1 of 4 results for “jaguar”")
    assert not [request for request in requests if request.resource_type == "fetch"]
    link = page.url
    page.go_back()
    expect(page.locator(".hit")).to_have_count(4)
    page.goto(link)
    expect(topic(page, "Vehicles")).to_have_attribute("aria-selected", "true")
    expect(page.locator(".hit")).to_have_count(1)


def test_a_breadcrumb_leads_to_its_topic_and_a_stale_link_to_all_results(page):
    page.goto("./?q=jaguar&topic=gone")
    expect(page.locator(".hit")).to_have_count(4)
    expect(page.get_by_role("alert")).to_contain_text("does not have a topic that the link asks for")
    page.get_by_role("link", name="Animals").first.click()
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.locator(".hit")).to_have_count(3)
    expect(page.locator("#topic-name")).to_be_focused()


def test_a_link_to_a_topic_that_shares_its_subtopics_row_leads_to_that_row(page):
    page.goto(f"./?q=jaguar&topic={node_id(('Vehicles',))}")
    expect(topic(page, "Vehicles › Cars")).to_have_attribute("aria-selected", "true")
    expect(page.locator(".hit h3")).to_have_text(["Jaguar dealer"])
    expect(page.get_by_role("alert")).to_have_count(0)


def test_the_tree_by_keyboard(page):
    page.goto("./?q=jaguar")
    topic(page, "All results").focus()
    steps = [
        ("ArrowDown", "Animals"),
        ("ArrowRight", "Mammals Big cats 2"),
        ("ArrowLeft", "Animals"),
        ("ArrowLeft", "Animals"),
        ("ArrowDown", "Vehicles"),
        ("Home", "All results"),
        ("End", "Vehicles"),
        ("a", "All results"),
        ("a", "Animals"),
    ]
    for key, focused in steps:
        page.keyboard.press(key)
        expect(topic(page, focused)).to_be_focused()
    expect(topic(page, "Animals")).to_have_attribute("aria-expanded", "false")
    page.keyboard.press("Enter")
    expect(page.locator(".hit")).to_have_count(3)
    expect(topic(page, "Animals")).to_be_focused()
    expect(page.locator('[role="treeitem"][tabindex="0"]')).to_have_count(1)


def test_why_here_shows_the_words(page):
    page.goto("./?q=dealer")
    expect(page.locator(".reasons")).to_be_hidden()
    page.get_by_role("button", name="Why here?").click()
    expect(page.locator(".reasons mark").filter(has_text=re.compile("luxur|car|sedan")).first).to_be_visible()


def test_two_methods_side_by_side(page):
    page.goto("./?q=jaguar")
    page.get_by_role("link", name="Compare").click()
    default, paper = (page.get_by_role("tree", name=name) for name in ("Default method", "Paper method"))
    expect(default).to_contain_text("Snakes")
    expect(paper).not_to_contain_text("Snakes")  # The query alone does not lead there.
    choose(topic(paper, "Vehicles"))
    page.reload()
    expect(topic(paper, "Vehicles")).to_have_attribute("aria-selected", "true")
    expect(page.locator(".hit").first.locator(".method")).to_have_text(["Default", "Paper"])


def test_hostile_text_stays_text(page, hostile):
    page.goto("./?q=poison&view=compare")
    expect(page.locator(".hit")).to_have_count(2)
    for part in ("#hits h3", "#hits .snippet", ".breadcrumb", "dcproxy-tree", "#credits"):
        expect(page.locator(part).filter(has_text=hostile).first).to_be_visible()
    addresses = page.locator("a[href]").evaluate_all("links => links.map(link => link.protocol)")
    assert set(addresses) == {"http:", "https:"}
    expect(page.get_by_role("link", name="A sample directory")).to_have_attribute(
        "href", "https://example.org/credit"
    )
    page.goto(f"./?q={quote(hostile)}&topic={quote(hostile)}")
    expect(page.get_by_role("status")).to_contain_text(hostile)
    assert page.locator("main img, main script").count() == 0
    assert page.evaluate("window.hacked") is None


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto("./?q=poison&view=compare")
    expect(page.locator(".hit")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_colours_follow_the_system(page):
    page.goto("./")
    expect(page.locator("body")).to_have_css("background-color", "rgb(248, 249, 247)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 23, 22)")


def test_empty_loading_and_error_states(page):
    page.goto("./?q=zzyzx")
    expect(page.get_by_role("heading", name="Nothing found")).to_be_visible()
    held = []
    page.route("**/search?*", lambda route: held.append(route))
    page.get_by_role("searchbox").fill("jaguar")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Searching…")
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.unroute("**/search?*")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".hit")).to_have_count(4)


def test_a_newer_search_ends_a_slow_one(page):
    page.route("**/search?q=jaguar*", lambda route: None)
    with page.expect_request("**/search?q=jaguar*"):
        page.goto("./?q=jaguar")
    with page.expect_event("requestfailed", lambda request: "q=jaguar" in request.url):
        search_for(page, "dealer")
    expect(page.get_by_role("status")).to_have_text("1 result for “dealer”")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_hung_backend_is_put_into_words_and_can_be_tried_again(page, settings):
    released = threading.Event()

    async def hanging(request, seen):
        if "search" not in request.path:
            return web.json_response([])
        while not released.is_set():
            await asyncio.sleep(0.02)
        return web.json_response({"hits": {"hits": [{"_id": "1", "_source": {"title": "Used luxury cars"}}]}})

    patient = {"model": settings["model"], "proxy": {"budget_ms": 60_000}}
    with MockBackend(hanging) as backend, RunningProxy(backend.url, **patient) as proxy:
        page.clock.install()
        page.goto(f"{proxy.url}/_dcproxy/?q=cars")
        expect(page.get_by_role("status")).to_have_text("Searching…")
        page.clock.fast_forward(2_000)
        expect(page.get_by_role("status")).to_contain_text("The server is slow to answer")
        page.clock.fast_forward(29_000)
        expect(page.get_by_role("alert")).to_have_text("The server did not answer in time.")
        released.set()
        page.get_by_role("button", name="Try again").click()
        expect(page.locator(".hit h3")).to_have_text("Used luxury cars")


@pytest.mark.parametrize(
    ("source", "typed", "header", "value"),
    [
        ("elasticsearch", " sesame ", "Authorization", "ApiKey sesame"),
        ("elasticsearch", "Bearer sesame", "Authorization", "Bearer sesame"),
        ("elasticsearch", "X-Token: open sesame", "X-Token", "open sesame"),
        ("typesense", "sesame", "X-Typesense-Api-Key", "sesame"),
    ],
)
def test_a_key_goes_where_the_backend_wants_it(page, settings, source, typed, header, value):
    async def guarded(request, seen):
        if request.headers.get(header) != value:
            return web.json_response({"error": "who are you?"}, status=401)
        if "search" not in request.path:
            return web.json_response([])
        car = {"id": "1", "title": "Used luxury cars"}
        hits = [{"document": car}] if source == "typesense" else {"hits": [{"_id": "1", "_source": car}]}
        return web.json_response({"hits": hits})

    search = {"name": source, "index": "pages"}
    with MockBackend(guarded) as backend, RunningProxy(backend.url, **settings | {"search": search}) as proxy:
        page.goto(f"{proxy.url}/_dcproxy/?q=cars")
        page.get_by_label("API key").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator(".hit h3")).to_have_text("Used luxury cars")
        assert "sesame" not in page.url


def test_a_backends_error_is_shown_in_words(page, settings):
    async def failing(request, seen):
        return web.json_response({"error": {"type": "shard", "reason": "all shards failed"}}, status=503)

    with MockBackend(failing) as backend, RunningProxy(backend.url, model=settings["model"]) as proxy:
        page.goto(f"{proxy.url}/_dcproxy/?q=cars")
        expect(page.get_by_role("alert")).to_have_text(re.compile(r"^[^{]*503: all shards failed$"))
        expect(page.get_by_role("button", name="Try again")).to_be_visible()


def test_choosing_a_topic_keeps_a_half_typed_query(page):
    page.goto("./?q=jaguar")
    page.get_by_role("searchbox").fill("jaguar cu")
    choose(topic(page, "Vehicles"))
    expect(page.locator(".hit")).to_have_count(1)
    expect(page.get_by_role("searchbox")).to_have_value("jaguar cu")


def test_the_focus_has_a_ring_after_show_all(page):
    page.goto("./?q=jaguar")
    choose(topic(page, "Vehicles"))
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Show all")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#topic-name")).to_be_focused()
    expect(page.locator("#topic-name")).to_have_css("outline-style", "solid")


def test_a_topic_is_kept_between_the_views(page):
    page.goto("./?q=jaguar&view=compare")
    choose(topic(page, "Vehicles").first)
    for view, trees in (("Topics", 1), ("Compare", 2)):
        page.get_by_role("link", name=view).click()
        expect(page.get_by_role("tree")).to_have_count(trees)
        expect(page.locator(".hit h3")).to_have_text(["Jaguar dealer"])


def test_only_the_sample_pages_are_called_samples(page, settings):
    page.goto("./?q=jaguar")
    expect(page.locator(".hit")).to_have_count(4)
    expect(page.get_by_text("sample pages")).to_be_hidden()
    with RunningProxy(model=settings["model"], search="embedded") as demo:
        page.goto(f"{demo.url}/_dcproxy/?q=jaguar")
        expect(page.get_by_text("sample pages: their links lead nowhere")).to_be_visible()


@pytest.mark.parametrize("path", ["", "page.js", "dcproxy-tree.js"])
def test_the_policy_is_strict_and_one_setting_turns_the_page_off(site, settings, path):
    policy = site.send("GET", f"/_dcproxy/{path}").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    with RunningProxy(proxy={"page": False}, **settings) as without:
        assert without.send("GET", f"/_dcproxy/{path}").status == 404


def test_an_old_link_follows_a_rename_and_a_pinned_hit_says_so(started, settings, page, tmp_path):
    (edits := tmp_path / "edits.yaml").write_text("rename: {Animals: Fauna}\npin: {'1': Fauna}\n")
    proxy = started(RunningProxy(edits=edits, **settings))
    page.goto(f"{proxy.url}/_dcproxy/?q=jaguar&topic={node_id(('Animals',))}")
    expect(topic(page, "Fauna")).to_have_attribute("aria-selected", "true")
    assert page.url.endswith(node_id(("Fauna",)))
    page.locator(".hit", has=page.locator(".breadcrumb", has_text=re.compile("^Fauna$"))).get_by_text(
        "Why here?"
    ).click()
    expect(page.get_by_text("An editor placed it.")).to_be_visible()
