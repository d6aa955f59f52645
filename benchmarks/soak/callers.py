"""Searches from a few threads, and checks every response."""

import http.client
import json
import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass

from benchmarks.soak.site import CALLERS, authorization

POPULAR = 40
MOST_SEARCHES, MOST_SECONDS = 200_000, 3600


@dataclass
class Sent:
    """One search. `problem` is empty if the caller got what the backend owes it."""

    start: float
    end: float
    status: str = ""
    problem: str = ""
    leaked: bool = False


class Callers:
    """Half the searches are popular ones, which both callers share. One in fifty has a wrong password,
    and one in twenty asks for no tree.
    """

    def __init__(self, port, documents):
        self.port = port
        self.sent = []
        self._titles = [
            words for each in documents if (words := re.findall(r"\w{3,}", each.get("title", "")))
        ]
        self._end = time.monotonic() + MOST_SECONDS

    def body(self, chance):
        if chance.random() < 0.5:
            words = self._titles[chance.randrange(POPULAR)][:2]
        else:
            words = [chance.choice(chance.choice(self._titles)) for _ in range(3)]
        query = {"multi_match": {"query": " ".join(words), "fields": ["title", "description"]}}
        return json.dumps({"query": query, "from": chance.choice([0, 0, 10])})

    @contextmanager
    def searching(self, threads, seed):
        done = threading.Event()
        with ThreadPoolExecutor(threads) as pool:
            runs = [
                pool.submit(self._search_until, done, random.Random(f"{seed} {n}")) for n in range(threads)
            ]
            try:
                yield
            finally:
                done.set()
                for run in runs:
                    run.result()

    def _search_until(self, done, chance):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            while not done.is_set() and len(self.sent) < MOST_SEARCHES and time.monotonic() < self._end:
                sent = self._search(connection, chance)
                self.sent.append(sent)
                if sent.problem:
                    done.wait(1)

    def _search(self, connection, chance):
        caller, password = chance.choice(CALLERS), "wrong" if chance.random() < 0.02 else None
        headers = authorization(caller, password) | {"Content-Type": "application/json"}
        target = "/pages/_search?dc.enabled=false" if chance.random() < 0.05 else "/pages/_search"
        start = time.monotonic()
        try:
            connection.request("POST", target, self.body(chance), headers)
            response = connection.getresponse()
            body = response.read()
        except (OSError, http.client.HTTPException) as error:
            connection.close()
            return Sent(start, time.monotonic(), problem=repr(error))
        sent = Sent(start, time.monotonic(), response.headers.get("X-Dcproxy-Status", ""))
        sent.leaked = bool(owners(body) - (set() if password else {caller}))
        if response.status != (401 if password else 200):
            sent.problem = f"{response.status} {sent.status}"
        elif not password:
            sent.problem = inconsistency(json.loads(body), sent.status)
        return sent


def owners(body):
    """Whose documents a response names, in its hits or anywhere in its answer."""
    return {caller for caller in CALLERS if re.search(rb'"%s-\d+"' % caller.encode(), body)}


def inconsistency(reply, status):
    """The answer must be there just when the header says so, and must cover the caller's own page."""
    answer = reply.get("aggregations", {}).get("dcproxy", {}).get("meta")
    if (answer is not None) != (status == "classified"):
        return f"the body contradicts the status {status!r}"
    page = {hit["_id"] for hit in reply["hits"]["hits"]}
    if answer and not page <= {hit["id"] for hit in answer["hits"]}:
        return "the answer belongs to another search"
    return ""
