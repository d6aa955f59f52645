"""The built-in plugins keep the contracts of dcproxy.testing, and faulty ones fail them."""

import json
from typing import ClassVar

import numpy as np
import pytest

from dcproxy import testing
from dcproxy.config.registry import Registry
from dcproxy.contracts.directory import Category, DirectorySource
from dcproxy.contracts.search import Request

REGISTRY = Registry()
JSON = {"Content-Type": "application/json"}


def case(contract, plugin, **attributes):
    return type("Case", (contract,), {"plugin": plugin, **attributes})


def directory(name, sample):
    return case(
        testing.DirectorySourceContract, REGISTRY.directories[name], sample=sample, paths=[("Art", "Film")]
    )


def search(name, request, result):
    plugin = REGISTRY.searches[name]
    return case(
        testing.SearchSourceContract, plugin, search=request, query="jaguar", result=result, ids=["7"]
    )


SOLR = search(
    "solr", Request("GET", "/solr/pages/select", "q=jaguar"), b'{"response": {"docs": [{"id": "7"}]}}'
)
CASES = [
    *(case(testing.ClassifierContract, plugin) for plugin in REGISTRY.classifiers.values()),
    *(case(testing.SelectionStrategyContract, plugin) for plugin in REGISTRY.strategies.values()),
    directory("listings", b'{"path": ["Art", "Film"], "title": "A review"}\n'),
    directory("lines", b"Art > Film | cinema\n"),
    directory("csv", b"title,category\nA review,Art > Film\n"),
    directory("json", b'[{"path": ["Art", "Film"], "title": "A review"}]'),
    search(
        "elasticsearch",
        Request("POST", "/pages/_search", "", b'{"query": {"match": {"title": "jaguar"}}}', JSON),
        b'{"hits": {"hits": [{"_index": "pages", "_id": "7", "_source": {"title": "Cats"}}]}}',
    ),
    search(
        "meilisearch",
        Request("POST", "/indexes/pages/search", "", b'{"q": "jaguar"}', JSON),
        b'{"hits": [{"id": 7}]}',
    ),
    SOLR,
]


def check(case, folder):
    for name in (name for name in dir(case) if name.startswith("test_")):
        test = getattr(case(), name)
        test(*[folder][: test.__code__.co_argcount - 1])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.plugin.name)
def test_a_built_in_plugin_keeps_its_contract(case, tmp_path):
    check(case, tmp_path)


class Unsteady(REGISTRY.classifiers["naive-bayes"]):
    """Answers differently each time."""

    name = "unsteady"
    dice: ClassVar = np.random.default_rng(1)

    def score(self, *arguments):
        scores = super().score(*arguments)
        return scores + self.dice.random(scores.shape)


class Brittle(DirectorySource):
    """Lets a parser's own error escape."""

    name = "brittle"

    def read(self, source):
        yield from (Category(tuple(json.loads(file.head))) for file in source.files())


class Rewriting(REGISTRY.searches["solr"]):
    """Writes the backend's JSON anew."""

    name = "rewriting"

    def read(self, request):
        [search] = super().read(request)
        add = search.add_answer
        search.add_answer = lambda result, answer: add(result.replace(b" ", b""), answer)
        return [search]


@pytest.mark.parametrize(
    ("case", "error", "message"),
    [
        (case(testing.ClassifierContract, Unsteady), AssertionError, "equal input"),
        (case(directory("lines", b'["Art", "Film"]'), Brittle), json.JSONDecodeError, "Expecting"),
        (case(SOLR, Rewriting), AssertionError, "add bytes"),
    ],
)
def test_a_faulty_plugin_fails_its_contract(case, error, message, tmp_path):
    with pytest.raises(error, match=message):
        check(case, tmp_path)
