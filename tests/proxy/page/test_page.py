"""The search page in headless Chromium."""

import re
from urllib.parse import quote

import pytest
from aiohttp import web
from playwright.sync_api import expect

from tests.proxies import MockBackend, RunningProxy


def topic(page, name):
    return page.get_by_role("treeitem", name=re.compile(f"^{name}"))


def choose(item):
    item.locator(".label").first.click()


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
    page.get_by_role("link", name="Animals").first.click()
    expect(page.locator(".hit")).to_have_count(3)
    expect(page.locator("#topic-name")).to_be_focused()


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


def test_why_here_shows_the_words_and_the_confidence(page):
    page.goto("./?q=dealer")
    expect(page.locator(".reasons")).to_be_hidden()
    page.get_by_role("button", name="Why here?").click()
    expect(page.locator(".reasons")).to_contain_text(re.compile(r"Confidence\d+%"))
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


def test_a_slow_response_does_not_replace_a_newer_one(page):
    held = []
    page.route("**/search?q=jaguar*", lambda route: held.append(route))
    with page.expect_request("**/search?q=jaguar*"):
        page.goto("./?q=jaguar")
    page.get_by_role("searchbox").fill("dealer")
    page.keyboard.press("Enter")
    expect(page.locator(".hit")).to_have_count(1)
    with page.expect_event("requestfinished"):
        held[0].continue_()
    page.wait_for_timeout(100)
    expect(page.get_by_role("status")).to_have_text("1 result for “dealer”")


def test_a_backend_that_wants_a_key(page, settings):
    async def guarded(request, seen):
        if request.headers.get("Authorization") != "ApiKey sesame":
            return web.json_response({"error": "who are you?"}, status=401)
        hit = {"_index": "pages", "_id": "1", "_source": {"title": "Used luxury cars"}}
        return web.json_response({"hits": {"total": {"value": 1}, "hits": [hit]}})

    with MockBackend(guarded) as backend, RunningProxy(backend.url, model=settings["model"]) as proxy:
        page.goto(f"{proxy.url}/_dcproxy/?q=cars")
        page.get_by_label("Value").fill("ApiKey sesame")
        page.keyboard.press("Enter")
        expect(page.locator(".hit h3")).to_have_text("Used luxury cars")
        assert "sesame" not in page.url


def test_the_component_example(page):
    page.goto("./example.html")
    page.get_by_role("button", name="Search").click()
    choose(topic(page, "Vehicles"))
    expect(page.locator("ol li")).to_have_text(["Jaguar dealer"])


@pytest.mark.parametrize("path", ["", "page.js", "dcproxy-tree.js"])
def test_the_policy_is_strict_and_one_setting_turns_the_page_off(site, settings, path):
    policy = site.send("GET", f"/_dcproxy/{path}").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    with RunningProxy(proxy={"page": False}, **settings) as without:
        assert without.send("GET", f"/_dcproxy/{path}").status == 404
