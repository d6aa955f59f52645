import sys

import pytest

from dcproxy.wire.fields import guess_fields, text_at
from dcproxy.wire.lucene import lucene_words
from dcproxy.wire.markup import plain_text
from dcproxy.wire.parameters import read_parameters, set_parameters


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ('title:"big cat"^2 AND (jaguar OR leopard~1)', "big cat jaguar leopard"),
        ("+jaguar -car !atari NOT console", "jaguar"),
        ('jaguar -title:(car OR (xk)) NOT "sports car" cub', "jaguar cub"),
        ("price:[1 TO 5] year:>2000 _exists_:title jag* name:/a.b/", "jag"),
        (r"c\+\+ wi-fi c++ 10\:30 ANDROID a&&b | c", "c++ wi-fi c++ 10:30 ANDROID a&&b c"),
        ("*:*", ""),
        ('rock - paper) "open', "rock - paper open"),
    ],
)
def test_lucene_words(query, words):
    assert lucene_words(query) == words


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("<p>One</p><p>two&nbsp;&amp; <em>thr</em>ee</p>", "One two & three"),
        ("a<script>if (x<y) z()</script><STYLE>p{}</style><!-- <b> -->b", "a b"),
        ("1 < 2 and 3 > 2, &lt;b&gt;", "1 < 2 and 3 > 2, <b>"),
    ],
)
def test_plain_text(text, plain):
    assert plain_text(text) == plain


def test_every_kind_of_white_space_becomes_one_space():
    spaces = [*filter(str.isspace, map(chr, range(sys.maxunicode + 1))), "  "]
    assert {plain_text(f" a{space}b ") for space in spaces} == {"a b"}


def test_paths_cross_arrays_and_dotted_keys():
    values = {"a": [{"b.c": "one"}, {"b": [{"c": ["two", None, 3]}]}], "name": {"en": "cat", "de": "Katze"}}
    assert [text_at(values, path) for path in ("a.b.c", "name", "a.x")] == ["one two", "cat Katze", ""]


def test_a_field_that_holds_only_a_number_is_text():
    assert [text_at({"title": title}, "title") for title in (1984, [1984], True)] == ["1984", "1984", ""]


def test_fields_are_guessed_only_where_the_usual_names_fail():
    long, short = "a long text of many words", "two words"
    assert guess_fields([{"sku": "x1", "label": short, "a": {"b": long}}]) == {
        "snippet": "a.b",
        "title": "label",
    }
    assert guess_fields([{"title": short, "body": long, "note": long}]) == {}


def test_untouched_parameters_keep_their_bytes():
    edited = set_parameters("a=%2f&rows=1&b&%72ows=2&c=+", {"rows": "x &y", "c": None})
    assert edited == "a=%2f&b&rows=x%20%26y"
    assert read_parameters(edited) == {"a": "/", "b": "", "rows": "x &y"}


@pytest.mark.parametrize(
    "text",
    [
        "Vec<String> and HashMap<K, V> or Option<Box<T>>",
        "List<Object>, Option<Table>, Box<B> and Vec<U>",
        "Put a <script> tag or a <style> element in the head, then reload",
        "<script> tags block the parser",
        "if a<b and c>d, write to <ann@example.org> or see <https://example.org/>",
        "Comments start with <!-- in HTML",
        "#include <stdio.h> and std::vector<int>",
    ],
)
def test_plain_text_keeps_its_angle_brackets(text):
    assert plain_text(text) == text
    assert plain_text(f"{text} <em>found</em>") == f"{text} found"


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("one<br>two<BR>three<br/>four<p>five", "one two three four five"),
        ('See <a href="/a">this</a> <img src=x.png> <my-tag a="1">', "See this"),
        ("<div><ul><li>cut off", "cut off"),
        ("<!DOCTYPE html><title>Cats</title><script>var a = 1; if (a<2", "Cats"),
        ("<p>A <code>Vec<String></code></p>", "A Vec<String>"),
        ("a &#" + "9" * 5000 + "; \ud800", "a \ufffd ?"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_real_html_is_stripped(text, plain):
    assert plain_text(text) == plain
