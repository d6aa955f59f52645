"""The speed benchmarks' own checks. Nothing here asserts a time."""

import pytest

from benchmarks.speed.load import CLASSIFIED, PASSED, Load, WrongResponses, target
from benchmarks.speed.peers import Forwarder, nginx_to, replaying
from benchmarks.speed.report import Row
from benchmarks.speed.rounds import take_turns
from benchmarks.speed.searches import proxy_to, solr_search
from tests.directories import make_model

RESPONSE = '{"response": {"numFound": 1, "docs": [{"id": "1", "title": "Jaguar cars"}]}}'
SEARCH = solr_search("jaguar")


@pytest.fixture(scope="module")
def backend():
    with replaying({("jaguar", 10): RESPONSE, ("jaguar", 100): RESPONSE}) as server:
        yield server


@pytest.mark.parametrize(
    ("ours", "limits", "ending"),
    [
        (4, {"most": 2}, "| 2.00 | ≤ 2 | met |"),
        (4.1, {"most": 2}, "| 2.05 | ≤ 2 | **missed** |"),
        (6, {"least": 3}, "| 3.00 | ≥ 3 | met |"),
        (5, {"least": 3}, "| 2.50 | ≥ 3 | **missed** |"),
        (2500, {}, "| 2,500 ms | 2.00 ms | 1,250 |  |  |"),
    ],
)
def test_a_row_holds_its_ratio_against_the_target(ours, limits, ending):
    row = Row("measure", ours, 2, "ms", **limits)
    assert str(row).endswith(ending)
    assert row.missed == ("missed" in ending)


def test_contestants_take_turns_at_going_first():
    clock = iter(range(6))
    samples = take_turns(dict.fromkeys("ab", lambda: [next(clock)]), 3)
    assert samples == {"a": [0, 3, 4], "b": [1, 2, 5]}


@pytest.mark.parametrize("peer", [Forwarder, nginx_to])
def test_the_references_really_forward(backend, peer):
    with peer(backend) as server:
        assert server.fetch("GET", target(SEARCH))[2].decode() == RESPONSE


@pytest.mark.parametrize(
    ("search", "expected"),
    [(solr_search("absent"), {}), (SEARCH, {"text": '"dcproxy"'}), (SEARCH, PASSED)],
    ids=["status", "body", "header"],
)
def test_a_wrong_response_spoils_the_run(backend, search, expected):
    with pytest.raises(WrongResponses):
        Load(backend, [search], **expected, connections=1).run(1)


def test_a_cached_answer_does_not_pass_for_a_fresh_one(backend, tmp_path):
    with proxy_to(backend, make_model(tmp_path / "model").folder) as proxy:
        proxy.call("GET", target(SEARCH))
        assert Load(proxy, [SEARCH], **CLASSIFIED, cached=True, connections=1).run(1).responses
        with pytest.raises(WrongResponses, match="dc-cache"):
            Load(proxy, [SEARCH], **CLASSIFIED, connections=1).run(1)
