import pytest
from playwright.sync_api import expect, sync_playwright

from tests.curate.support import HOSTILE, Curate
from tests.servers import find_program

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = find_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a breach of the security policy, or markup that ran."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    yield page
    assert page.evaluate("window.hacked") is None
    page.close()
    assert not faults


def topic(page, name):
    return page.locator("li:has(> .row .name)", has=page.locator("> .row").get_by_text(name, exact=True))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def answer(page, text, status):
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.type(text)
    press(page, "Enter")
    settled(page, status)


def settled(page, status=""):
    expect(page.locator("#status")).to_contain_text(status)
    expect(page.locator("body")).to_have_attribute("data-state", "found")


def test_rename_merge_hide_and_undo_by_keyboard(curate, page):
    page.goto(curate.address)
    expect(topic(page, "All documents")).to_be_focused()
    assert curate.token not in page.url
    press(page, "ArrowDown", "F2")
    answer(page, "Wildlife", "Renamed “Animals” to “Wildlife”")
    expect(topic(page, "Wildlife")).to_be_focused()
    expect(page.locator(".hit")).to_have_count(6)
    press(page, "g", "Enter", "Tab", "Tab", "Enter")
    answer(page, "computing", "Merged “Games” into “Computing”")
    expect(page.locator("#topic-name")).to_have_text("Computing")
    press(page, "Shift+Tab", "Shift+Tab", "End", "Alt+u")
    answer(page, "top", "to the top level")
    press(page, "Control+z")
    settled(page, "Undone")
    press(page, "w", "Delete")
    settled(page, "Hid “Wildlife”")
    expect(topic(page, "Wildlife")).to_have_count(0)
    press(page, "Control+z")
    expect(topic(page, "Wildlife")).to_have_count(1)
    assert curate.edits.read_text() == 'rename:\n  "Animals": "Wildlife"\nmerge:\n  "Games": "Computing"\n'
    page.reload()
    page.get_by_role("link", name="Edits (2)").press("Enter")
    page.get_by_role("button", name="Remove the merge of Games").press("Enter")
    expect(page.locator("#edit-list li")).to_have_text(["renameAnimals → WildlifeRemove"])


def test_a_refused_name_keeps_the_dialog_open_and_a_closed_topic_stays_closed(curate, page):
    page.goto(curate.address)
    topic(page, "Vehicles").locator(".toggle").first.click()
    topic(page, "Games").locator(".name").first.click()
    page.get_by_role("button", name="Rename…").click()
    answer(page, "Animals", "")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("merge the two instead")
    press(page, "Control+a")
    answer(page, "Play", "Renamed")
    expect(topic(page, "Vehicles")).to_have_attribute("aria-expanded", "false")


def test_hostile_text_stays_text_in_every_view(curate, page):
    page.goto(curate.address)
    page.get_by_role("searchbox").fill("poison")
    press(page, "Enter")
    expect(page.locator(".hit h3")).to_have_text([f"{HOSTILE} poison"])
    expect(page.locator(".hit a")).to_have_count(0)
    page.get_by_role("button", name=f"Move {HOSTILE}").click()
    answer(page, "big cats", f"Moved the hit {HOSTILE}")
    expect(page.locator(".breadcrumb")).to_have_text("Animals › Mammals › Big cats")
    topic(page, "Big cats").press("F2")
    answer(page, HOSTILE, "Renamed")
    expect(page.locator("#topic-name")).to_have_text(HOSTILE)
    page.get_by_role("link", name="Edits").click()
    expect(page.locator("#edit-list li")).to_contain_text([HOSTILE, HOSTILE])
    assert page.locator("main img, main script, dialog img").count() == 0


def test_teach_by_keys_and_retrain(curate, page):
    page.goto(curate.address)
    page.get_by_role("link", name="Teach").press("Enter")
    expect(page.locator("#answers")).to_contain_text("0 examples")
    first = page.locator("#asked h3").text_content()
    press(page, "1")
    expect(page.locator("#answers")).to_contain_text("1 example ")
    press(page, "Control+z")
    expect(page.locator("#asked h3")).to_have_text(first)
    press(page, "s")
    expect(page.locator("#asked h3")).not_to_have_text(first)
    press(page, "o")
    answer(page, "Animals > Odd ones", "as “Animals > Odd ones”")
    page.get_by_role("button", name="Retrain").press("Enter")
    settled(page, "Retrained the model")
    assert "Animals > Odd ones" in curate.counts()


def test_without_the_token_the_page_says_what_to_open(curate, page):
    page.goto(curate.url)
    expect(page.get_by_role("alert")).to_contain_text("Open the whole address")


def test_a_phrase_is_renamed_twice_and_hidden_with_no_model(page):
    with Curate({"method": {"topics": "hits"}}) as curate:
        page.goto(curate.address)
        settled(page)
        page.get_by_role("searchbox").fill("jaguar python snake console cars")
        press(page, "Enter")
        name = page.locator(".name.from-hits").first.text_content()
        for old, new in (name, "First"), ("First", "Second"):
            topic(page, old).press("F2")
            answer(page, new, f"to “{new}”")
        topic(page, "Second").press("Delete")
        expect(topic(page, "Second")).to_have_count(0)
        assert curate.edits.read_text() == f'rename:\n  "{name}": ["First", "Second"]\nhide:\n  - "{name}"\n'


def test_a_double_click_hides_one_topic(curate, page):
    page.goto(curate.address)
    topic(page, "Mammals").locator("> .row").click()
    page.locator("#hide").dblclick(delay=150)
    settled(page, "Hid “Mammals”")
    assert "Animals" in curate.counts()
