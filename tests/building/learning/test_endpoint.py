"""The namer that asks a language model, against a loopback server."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from dcproxy.building.learning.endpoint import improve_names
from dcproxy.building.learning.topics import Topic, group_of, walk
from dcproxy.config.build import EndpointSettings
from dcproxy.contracts.answer import Hit
from tests.servers import free_port
from tests.sources import leaves, read, write
from tests.unlabelled import as_file, documents, learn, subjects

HITS = [Hit("", f"Title {number}", "word " * 100, "https://example.org/private") for number in range(40)]
DRAFTS = ["Hive & Oven", "Hive", "Oven"]


def completion(name):
    return 200, json.dumps({"choices": [{"message": {"role": "assistant", "content": name}}]})


@contextmanager
def endpoint(answer):
    """Its base URL and the requests that it got. `answer` gives a status and a body for a draft name."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.path, self.headers["Authorization"], sent))
            status, body = answer(sent["messages"][-1]["content"].splitlines()[0].partition(": ")[2])
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()


def improved(url, **settings):
    """The names, and what was reported."""
    children = [Topic(np.arange(20), name="Hive"), Topic(np.arange(20, 40), name="Oven")]
    tops, said = [group_of(children, "Hive & Oven")], []
    improve_names(tops, HITS, ["Kept"], EndpointSettings(url=url, model="small", **settings), said.append)
    return [topic.name for _, topic in walk(tops)], "\n".join(said)


def test_the_command_uses_the_endpoints_names(tmp_path):
    better = {"Espresso": '"Coffee"', "Sourdough": "<think>Hm.\nFlour.</think>\n**Bread**"}
    config = write(tmp_path, "config.yaml", "build: {learn: {namer: {api_key: s3cret}}}")
    file, saved = as_file(tmp_path, documents(subjects(*better))), tmp_path / "topics.txt"
    with endpoint(lambda draft: completion(better[draft])) as (url, requests):
        flags = "--namer-url", url, "--namer-model", "small", "--config", config
        said = learn(file, "--out", tmp_path / "model", "--save", saved, *flags)
    assert leaves(read(saved)) == ["Bread", "Coffee"]
    assert [(path, key, sent["model"]) for path, key, sent in requests] == 2 * [
        ("/v1/chat/completions", "Bearer s3cret", "small")
    ]
    assert "s3cret" not in said


def test_only_the_documented_text_is_sent_and_a_group_is_asked_last():
    with endpoint(lambda draft: completion(f"New {draft}")) as (url, requests):
        assert improved(url)[0] == [f"New {each}" for each in DRAFTS]
    lines = requests[-1][2]["messages"][-1]["content"].splitlines()
    assert lines[:3] == ["Draft name: Hive & Oven", "Subtopics: New Hive; New Oven", "Documents:"]
    assert [len(line.removeprefix("- ")) for line in lines[3:]] == [200] * 12
    assert "example.org" not in json.dumps(requests)


@pytest.mark.parametrize(
    "answer",
    [
        *map(completion, ["", None, "kept", "Sure! Here is a name: Bees", "A > B", "Two\nlines", "x" * 60]),
        (200, "<html>"),
        (200, '{"choices": []}'),
        (401, '{"error": {"message": "bad key"}}'),
        (400, '{"error": {"message": "s3cret is not valid"}}'),
    ],
)
def test_an_unusable_answer_leaves_the_phrases(answer):
    with endpoint(lambda draft: answer) as (url, _):
        names, said = improved(url, api_key="s3cret")
    assert names == DRAFTS
    assert "3 keep their phrases" in said
    assert "s3cret" not in said


def test_no_name_is_given_twice():
    with endpoint(lambda draft: completion("Things")) as (url, _):
        assert improved(url)[0] == ["Hive & Oven", "Hive", "Things"]


def test_a_server_that_is_down_is_asked_only_three_times():
    tops, said = [Topic(np.arange(3), name=str(number)) for number in range(9)], []
    settings = EndpointSettings(url=f"http://127.0.0.1:{free_port()}/v1", model="small")
    improve_names(tops, HITS, [], settings, said.append)
    assert sum("the request failed" in each for each in said) == 3
    assert "9 keep their phrases" in said[-1]
