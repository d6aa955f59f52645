"""The short form of `python -m benchmarks.soak`."""

import json
from importlib.resources import files
from pathlib import Path

import pytest

from benchmarks.soak.callers import inconsistency, owners
from benchmarks.soak.faults import FAULTS, no_fault
from benchmarks.soak.run import MOST_MB, Run
from benchmarks.soak.site import Site, authorization
from dcproxy.files.jsonlines import read_json_lines
from tests.servers import OpenSearch


@pytest.mark.timeout(1200)
@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs Linux's /proc")
def test_three_instances_fail_and_leak_no_search_through_every_fault(started):
    pages = [page for _, page in read_json_lines(files("dcproxy") / "data/sample-pages.jsonl")]
    with Site(started(OpenSearch()), pages, "starter") as site:
        run = Run(site.start(), pages, share=60)
        for caller in ("alice", "bob"):
            body = site.balancer.fetch("GET", "/pages/_search?q=jaguar", headers=authorization(caller))[2]
            assert owners(body) == {caller}
        for fault in (*FAULTS, no_fault):
            phase = run.phase(fault)
            assert (phase.name, dict(phase.problems), phase.leaks) == (phase.name, {}, 0)
            assert phase.statuses["classified"], phase
            assert phase.peak_mb < MOST_MB, phase
        assert not [line for instance in site.instances for line in instance.logged() if "traceback" in line]


def test_the_checks_notice_a_foreign_or_missing_answer():
    reply = {"hits": {"hits": [{"_id": "alice-2"}]}}
    foreign = reply | {"aggregations": {"dcproxy": {"meta": {"hits": [{"id": "bob-1"}]}}}}
    assert owners(json.dumps(foreign).encode()) == {"alice", "bob"}
    assert inconsistency(foreign, "classified") == "the answer belongs to another search"
    assert inconsistency(reply, "classified")
    assert not inconsistency(reply, "skipped; reason=overloaded")
