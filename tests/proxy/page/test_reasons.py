"""What "Why here?" says."""

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from dcproxy.cli import main
from dcproxy.contracts.directory import Listing
from dcproxy_plugins.backends.embedded.source import SAMPLE_PAGES
from tests.directories import LISTINGS, make_model
from tests.proxies import RunningProxy
from tests.proxy.page.steps import answer_with, choose, node, serve_answer, topic

WORDS = "These words in it point to this topic: fur paws"
PHRASE = "“Tabby” is a name taken from these results."


def why(page, title):
    hit = page.locator(".hit").filter(has=page.get_by_role("heading", name=title))
    hit.get_by_role("button", name="Why here?").click()
    return hit.locator(".reasons")


@pytest.mark.parametrize(
    ("calibrated", "fields", "sentences"),
    [
        (False, {}, [WORDS]),
        (True, {"words": [], "confidence": 1}, ["No single word put it here."]),
        (
            False,
            {"followed": True},
            ["It is here mainly because it resembles other results in this topic."],
        ),
        (
            False,
            {"category": ["Cats"], "followed": True},
            [PHRASE, "It does not use that name in full, but it resembles other results in this topic."],
        ),
        (True, {"confidence": 0.68}, [WORDS, "About 7 in 10 results like this one belong in “Tabby”."]),
        (True, {"confidence": 1}, [WORDS, "More than 9 in 10 results like this one belong in “Tabby”."]),
        (True, {"confidence": 0.02}, [WORDS, "Fewer than 1 in 10 results like this one belong in “Tabby”."]),
        (
            True,
            {"category": ["Cats"]},
            [PHRASE, WORDS, "About 9 in 10 results like this one belong in “Cats”."],
        ),
        (True, {"category": []}, [PHRASE, WORDS]),
        (True, {"pinned": True, "words": []}, ["An editor placed it."]),
        (True, {"pinned": True, "words": ["fur"]}, ["An editor sends results with these words here: fur"]),
    ],
)
def test_it_says_only_what_the_answer_supports(page, calibrated, fields, sentences):
    answer = answer_with(node("Cats > Tabby", ["1", "2"]), calibrated=calibrated)
    answer["hits"][0] |= {"words": ["fur", "paws"], **fields}
    serve_answer(page, answer)
    page.goto("./?q=a")
    expect(why(page, "Hit 1").locator("p")).to_have_text(sentences)


def test_a_follower_alone_in_its_topic_is_given_no_company_there(page):
    answer = answer_with(node("Cats", ["1"]), node("Cats > Tabby", ["2"]))
    answer["hits"][1]["followed"] = True
    serve_answer(page, answer)
    page.goto("./?q=a")
    expect(why(page, "Hit 2")).to_contain_text("resembles other results in a related topic")


@pytest.mark.parametrize("kind", ["starter", "learnt", "calibrated"])
def test_with_a_real_model_the_words_are_the_hits_own_and_only_a_probability_is_a_figure(
    page, started, tmp_path, kind
):
    model = {} if kind == "starter" else {"model": tmp_path / "model"}
    if kind == "learnt":
        done = CliRunner().invoke(main, ["learn", str(SAMPLE_PAGES), "--out", str(tmp_path / "model")])
        assert done.exit_code == 0, done.output
    elif kind == "calibrated":
        copies = [
            Listing(each.path, f"{each.title} {n}", each.description) for each in LISTINGS for n in range(8)
        ]
        make_model(tmp_path / "model", copies)
    proxy = started(RunningProxy(search="embedded", **model))
    page.goto(f"{proxy.url}/_dcproxy/?q=jaguar")
    reasons = why(page, "Jaguar (Panthera onca) facts")
    expect(reasons).to_contain_text("These words in it point to this topic")
    text = page.locator(".hit", has=page.locator("mark")).locator("h3, .snippet").all_inner_texts()
    assert all(word in " ".join(text).lower() for word in reasons.locator("mark").all_inner_texts())
    calibrated = proxy.send("GET", "/_dcproxy/search?q=jaguar").json["answer"]["calibrated"]
    assert calibrated or kind != "calibrated"
    assert any(map(str.isdigit, reasons.inner_text())) == calibrated


def test_it_says_why_a_hit_is_in_other(page):
    answer = answer_with(node("Cats", ["1"]), other=["2", "3"])
    answer["hits"][1]["path"] = ["Music", "Guitars"]
    serve_answer(page, answer)
    page.goto("./?q=a")
    choose(topic(page, "Other"))
    expect(why(page, "Hit 2")).to_contain_text("in Other because too few results are like it")
    expect(why(page, "Hit 3")).to_contain_text("in Other because no topic fits")
    expect(page.locator("#hits")).not_to_contain_text("Guitars")


def test_the_reasons_for_another_topic_are_not_shown(page):
    serve_answer(page, answer_with(node("Cats", ["1", "2"])))
    serve_answer(page, answer_with(node("Cars", ["1"])), when="explain")
    page.goto("./?q=a")
    for title in ("Hit 1", "Hit 2"):
        expect(why(page, title)).to_contain_text("The results have changed")


def test_a_lookup_that_hangs_ends_in_words(page):
    serve_answer(page, answer_with(node("Cats", ["1"])))
    page.route("**/search?*explain*", lambda route: None)
    page.clock.install()
    page.goto("./?q=a")
    reasons = why(page, "Hit 1")
    expect(reasons).to_have_text("Looking it up…")
    page.clock.fast_forward(31_000)
    expect(reasons).to_have_text("The server did not answer in time.")
