"""Searches for the tests of a running proxy."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

MOST_SEARCHES = 20_000


def search(proxy, text="jaguar", headers=None):
    """The answer to one search, which must be classified."""
    status, head, body = proxy.fetch("POST", "/pages/_search", {"query": {"match": {"title": text}}}, headers)
    assert (status, head["X-Dcproxy-Status"]) == (200, "classified")
    return json.loads(body)["aggregations"]["dcproxy"]["meta"]


@contextmanager
def searching(proxy):
    """Searches without a pause while the block runs. Yields the answers so far; a failure is raised."""
    answers, done = [], threading.Event()

    def keep_searching():
        while not done.is_set() and len(answers) < MOST_SEARCHES:
            answers.append(search(proxy, f"jaguar {len(answers) % 7}"))

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(keep_searching)
        try:
            yield answers
        finally:
            done.set()
            running.result()
