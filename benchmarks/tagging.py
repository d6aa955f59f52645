"""`python -m benchmarks.tagging --data DIR`: the speed and memory of `dcproxy tag`, whole and in slices."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec
from aiohttp import web

from benchmarks.speed.report import Row, hardware, table
from benchmarks.speed.workspace import Workspace, data_option, progress, work_option
from dcproxy.evaluation import markdown
from tests.proxies import Served
from tests.servers import Meilisearch, OpenSearch, Solr

BATCH = 1000
PAGE = "<page>"
LEAST_PER_SECOND = 3000
SEARCHED = {"searchableAttributes": ["title", "description"]}
REAL = {"opensearch": OpenSearch, "solr": Solr, "meilisearch": Meilisearch}


class Replay(Served):
    """Answers as an Elasticsearch index of `count` untagged documents would, with pages made beforehand.

    The documents repeat, but each title gets a word never seen before, so that no cache of words stays small.
    """

    def __init__(self, documents, count):
        hits = [
            {"_index": "documents", "_id": str(number), "_version": 1, "_seq_no": 0, "_primary_term": 1}
            | {"_source": document | {"title": f"{document['title']} {_word(number)}{PAGE}"}}
            for number, document in enumerate(islice(cycle(documents), max(len(documents), BATCH)))
        ]
        starts = range(0, len(hits) - BATCH + 1, BATCH)
        self._pages = [msgspec.json.encode(hits[start : start + BATCH]) for start in starts]
        self._found = (
            msgspec.json.encode(hits[0] | {"found": True})
            .replace(b"%", b"%%")
            .replace(b'"_id":"0"', b'"_id":"%b"')
        )
        self._count, self.updates, self.times = count, 0, []
        app = web.Application(client_max_size=1 << 26)
        mapping = {"documents": {"mappings": {"properties": {"_dcproxy_topics": {"type": "keyword"}}}}}
        app.router.add_get("/documents", self._always(mapping))
        app.router.add_post("/documents/_refresh", self._always({}))
        app.router.add_delete("/_search/scroll", self._always({}))
        app.router.add_post("/documents/_search", self._search)
        app.router.add_post("/_search/scroll", self._search)
        app.router.add_post("/_mget", self._mget)
        app.router.add_post("/_bulk", self._bulk)
        super().__init__(app)

    @staticmethod
    def _always(answer):
        async def handle(request):
            return web.json_response(answer)

        return handle

    async def _search(self, request):
        asked = await request.json()
        part = asked.get("slice", {"id": 0, "max": 1})
        page, step = asked.get("scroll_id") or (part["id"], part["max"])
        hits = self._pages[page % len(self._pages)] if page * BATCH < self._count else b"[]"
        hits = hits.replace(PAGE.encode(), _word(page).encode())
        total = {"value": self._count // BATCH // step * BATCH}
        answer = {"_scroll_id": [page + step, step], "hits": {"total": total, "hits": msgspec.Raw(hits)}}
        self.times += [time.monotonic()] if asked.get("size") == BATCH else []
        return web.Response(body=msgspec.json.encode(answer))

    async def _mget(self, request):
        ids = (each["_id"].encode() for each in msgspec.json.decode(await request.read())["docs"])
        return web.Response(body=b'{"docs":[%b]}' % b",".join(self._found % each for each in ids))

    async def _bulk(self, request):
        count = (await request.read()).count(b"\n") // 2
        self.updates += count
        self.times.append(time.monotonic())
        return web.Response(body=b'{"items":[%b]}' % b",".join([b'{"index":{"status":200}}'] * count))


def _word(number):
    return f"{number:05}".translate(str.maketrans("0123456789", "abdeikmoru"))


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def run_tag(url, kind, model, slices=1, confidence=0.16):
    """The cost of whole processes, with their start. The memory is the largest one's peak.

    Another `confidence` makes another stamp, so that every document is tagged again.
    """
    command = [sys.executable, "-m", "dcproxy", "tag", "--upstream", url, "--search", kind, "--model", model]
    command += ["--index", "documents"]
    command += ["--config", Path(__file__).with_name("tagging.yaml")]
    cpu = _childrens_cpu_seconds()
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "MIN_CONFIDENCE": str(confidence)}
    start = time.monotonic()
    processes = [
        subprocess.Popen(
            [*command, "--slice", f"{part}/{slices}"], env=environment, stdout=subprocess.DEVNULL
        )
        for part in range(slices)
    ]
    peak = 0
    while running := [process for process in processes if process.poll() is None]:
        peak = max(peak, *map(_peak_megabytes, running))
        time.sleep(0.05)
    if any(process.returncode for process in processes):
        raise click.ClickException("dcproxy tag failed")
    return Cost(time.monotonic() - start, _childrens_cpu_seconds() - cpu, peak)


def _peak_megabytes(process):
    """Not `ru_maxrss`, which starts at the size of the parent process."""
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(peak[1]) / 1024 if peak else 0


def _childrens_cpu_seconds():
    return os.times().children_user + os.times().children_system


def cpu_seconds(server):
    """Of a running server's own process, with all its threads."""
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def replayed(documents, model, count, slices=1):
    """Its seconds run from the first page to the last write."""
    with Replay(documents, count) as backend:
        cost = run_tag(backend.url, "elasticsearch", model, slices)
    if backend.updates != count:
        raise click.ClickException(f"{backend.updates:,} of {count:,} documents were written")
    return Cost(backend.times[-1] - backend.times[0], cost.cpu_seconds, cost.megabytes)


def measure(documents, model, count):
    few, many = replayed(documents, model, count // 5), replayed(documents, model, count)
    halves = replayed(documents, model, count, slices=2)
    per_cpu_second = (count - count // 5) / (many.cpu_seconds - few.cpu_seconds)
    memory = f"Peak memory, {count:,} documents against {count // 5:,}"
    return [
        Row("Documents a second, one process", count / many.seconds, LEAST_PER_SECOND, "/s", least=1),
        Row("Documents a second of its CPU time", per_cpu_second, LEAST_PER_SECOND, "/s", least=1),
        Row(memory, many.megabytes, few.megabytes, "MB", most=1.1),
        Row("Two slices against one", count / halves.seconds, count / many.seconds, "/s", least=1.5),
        Row("CPU time of two slices against one", halves.cpu_seconds, many.cpu_seconds, "s"),
    ]


def measure_real(kind, documents, model, count):
    """For each step: its seconds, the CPU seconds of `tag`, and those of the server beside it."""
    numbered = [each | {"id": str(number)} for number, each in enumerate(islice(cycle(documents), count))]
    settings = [SEARCHED] if kind == "meilisearch" else []
    with REAL[kind]() as server:
        tag = partial(run_tag, server.url, kind, model)
        steps = {
            "Loading": partial(server.load, "documents", numbered, *settings),
            "First run": tag,
            "Next run": tag,
            "New stamp": partial(tag, confidence=0.17),
            "New stamp, four slices": partial(tag, slices=4, confidence=0.18),
        }
        for name, step in steps.items():
            before = time.monotonic(), _childrens_cpu_seconds(), cpu_seconds(server)
            step()
            after = time.monotonic(), _childrens_cpu_seconds(), cpu_seconds(server)
            yield [kind, name, *(f"{end - start:.1f}" for start, end in zip(before, after, strict=True))]


@click.command()
@data_option
@work_option
@click.option("--documents", "count", type=click.IntRange(10_000), default=2_000_000, show_default=True)
@click.option("--real", type=click.Choice(list(REAL)), multiple=True, help="Measure this server instead.")
def main(data, work, count, real):
    """Print one Markdown table. The exit code is 1 if a target is missed. It needs two idle cores."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped.
    load, count = os.getloadavg()[0], count // 10_000 * 10_000
    with ExitStack() as stack:
        workspace = Workspace(data, work or Path(stack.enter_context(TemporaryDirectory())), stack)
        documents, model = workspace.documents, workspace.model("web-directory")
        words = sum(len(f"{each['title']} {each['description']}".split()) for each in documents)
        progress(f"Repeating {len(documents):,} documents of {words / len(documents):.0f} words on average")
        if real:
            steps = [step for kind in real for step in measure_real(kind, documents, model, count)]
            rows, text = [], markdown.table(["Server", "Step", "Seconds", "Our CPU", "Its CPU"], steps, 2)
        else:
            text = table(rows := measure(documents, model, count))
    print(text, f"{hardware()}. Load average before the run: {load:.1f}.", sep="\n\n")
    sys.exit(any(row.missed for row in rows))


if __name__ == "__main__":
    main()
