import re
import subprocess
import sys

from click.testing import CliRunner

from dcproxy.cli import main
from tests.proxies import send


def test_demo_serves_a_users_documents(tmp_path):
    (tmp_path / "shop.csv").write_text("sku;Label\na;Electric guitar with amplifier\nb;Tennis racket\n")
    flags = ["--port", "0", "--documents", "shop.csv", "--title", "label"]
    command = [sys.executable, "-m", "dcproxy", "demo", *flags]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as demo:
        try:
            url = next(found[1] for line in demo.stderr if (found := re.match(r"Open (\S+)/_dcproxy/", line)))
            facts = send(url, "GET", "/_dcproxy/backend.json").json
            found = send(url, "GET", "/_dcproxy/search?q=guitars").json
            examples = send(url, "GET", "/_dcproxy/about").json["examples"]
        finally:
            demo.terminate()
            demo.communicate()
    assert [hit["title"] for hit in found["hits"]] == ["Electric guitar with amplifier"]
    assert (found["answer"]["window"], examples, facts["samples"], demo.returncode) == (1, [], False, 0)


def test_demo_names_a_missing_file(tmp_path):
    done = CliRunner().invoke(main, ["demo", "--port", "0", "--documents", str(tmp_path / "gone.csv")])
    assert (done.exit_code, "gone.csv" in done.stderr) == (1, True)
