"""search, check and init, on the sample pages and on stand-ins for a backend."""

import json

import pytest
from aiohttp import web
from click.testing import CliRunner

from dcproxy.cli import main
from tests.elastic import result
from tests.manual import DOCS
from tests.proxies import MockBackend
from tests.servers import free_port


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


@pytest.fixture
def guarded(started):
    async def handle(request, seen):
        if seen.headers.get("Authorization") != "Key a:b":
            return web.Response(status=401)
        return web.json_response(result(documents=[{"id": "1", "title": "Jaguar \x1b[2J cubs"}]))

    return started(MockBackend(handle))


def test_search_prints_the_tree_that_its_json_holds():
    answer = json.loads(run("search", "jaguar", "--json").stdout)["answer"]
    lines = run("search", "jaguar", "--hits", 0).stdout.splitlines()
    assert lines[0] == f"jaguar: {answer['window']} hits"
    assert all(f"  {node['label']} ({node['count']})" in lines for node in answer["tree"])
    assert run("search", "qqqzzz").stdout == "qqqzzz: 0 hits\n"


@pytest.mark.parametrize("command", ["search", "check"])
def test_credentials_are_sent_and_hits_cannot_steer_the_terminal(guarded, command):
    done = run(command, "jaguar", "--upstream", guarded.url, "--header", "Authorization: Key a:b")
    assert (done.exit_code, "Jaguar  [2J cubs" in done.output) == (0, True)


def test_headers_may_stand_in_a_file_and_hold_no_line_break(guarded, tmp_path):
    (tmp_path / "headers").write_text("\nAuthorization: Key a:b\r\n", "utf-8-sig")
    search = ["search", "jaguar", "--upstream", guarded.url, "--header"]
    assert run(*search, f"@{tmp_path / 'headers'}").exit_code == 0
    refused = run(*search, "Authorization: secret\r\nHost: other")
    assert (refused.exit_code, "secret" in refused.output) == (2, False)


@pytest.mark.parametrize("command", [["search", "a"], ["check"], ["init", "--out", "-"]])
def test_a_backend_that_refuses_or_is_absent(guarded, command):
    refused = run(*command, "--upstream", guarded.url)
    assert (refused.exit_code, "--header" in refused.stderr) == (1, True)
    absent = run(*command, "--upstream", f"http://127.0.0.1:{free_port()}")
    assert (absent.exit_code, "accepts no connection" in absent.stderr) == (1, True)
    assert run(*command, "--upstream", guarded.url, "--header", "no colon").exit_code == 2


def test_check_fails_without_its_redis():
    done = run("check", "--search", "embedded", "--redis", f"redis://127.0.0.1:{free_port()}")
    assert (done.exit_code, "sample hit" in done.stdout, "Redis" in done.stderr) == (1, True, True)


def test_init_keeps_an_existing_file_and_names_an_unknown_server(guarded, tmp_path):
    file = tmp_path / "config.yaml"
    file.write_text("mine")
    flags = ["init", "--upstream", guarded.url, "--out", file, "--header", "Authorization: Key a:b"]
    assert "--force" in run(*flags).stderr
    assert "no search server that dcproxy recognises" in run(*flags, "--force").stderr
    assert file.read_text() == "mine"


def test_a_file_that_names_no_backend_searches_the_sample_pages(tmp_path):
    (tmp_path / "config.yaml").write_text("method: {max_groups: 1}")
    done = run("search", "jaguar", "--config", tmp_path / "config.yaml", "--hits", 0)
    assert (done.exit_code, "sample pages" in done.stderr) == (0, True)


def test_the_readme_shows_the_tree_that_the_sample_pages_get():
    shown = f"$ dcproxy search jaguar --hits 0\n{run('search', 'jaguar', '--hits', 0).stdout}```"
    assert shown in (DOCS.parent / "README.md").read_text("utf-8")


def test_another_kind_of_server_gets_a_hint_and_no_markup(started):
    async def handle(request, seen):
        return web.Response(status=404, text="<html><p>Searching for Solr?</p></html>")

    done = run("check", "--upstream", started(MockBackend(handle)).url)
    assert "give --search, or run `dcproxy init`: Searching for Solr?" in done.stderr


def test_check_names_a_configured_field_that_no_hit_has(guarded, tmp_path):
    (tmp_path / "config.yaml").write_text("search: {name: opensearch, fields: {snippet: bdy}}")
    flags = ["--config", tmp_path / "config.yaml", "--upstream", guarded.url]
    done = run("check", *flags, "--header", "Authorization: Key a:b")
    assert (done.exit_code, "fields.snippet: no hit has text at bdy" in done.stderr) == (2, True)
