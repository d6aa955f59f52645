from dcproxy.contracts.answer import Hit
from dcproxy.contracts.search import Document, Fields
from dcproxy.wire.hits import read_hits


def test_the_first_usual_field_with_text_is_read_as_plain_text():
    values = {"title": " ", "Name": ["Big <b>ca</b>t", "Cub"], "body": "<p>A &amp; B</p>", "text": "unread"}
    assert read_hits([Document("7", values)], Fields(), 100) == [Hit("7", "Big cat Cub", "A & B")]


def test_chosen_fields_are_joined_and_cut():
    values = {"title": "unread", "parts": [{"text": "one"}, {"text": "two"}], "tail": "three four"}
    fields = Fields(title="missing", snippet=["parts.text", "tail"])
    assert read_hits([Document("7", values)], fields, 13) == [Hit("7", "", "one two three")]


def test_ids_are_unique_strings():
    documents = [Document(name, {}) for name in ("a", "a#2", "a", None, 3)]
    assert [hit.id for hit in read_hits(documents, Fields(), 10)] == ["a", "a#2", "a#2#2", "3", "3#4"]
