"""No Docker engine is needed: the files are checked against each other and against the program."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from dcproxy.building.loading import open_model
from dcproxy.cli.flags import given_settings
from dcproxy.cli.serve import serve
from dcproxy.config.load import load_config
from dcproxy.config.registry import Registry
from tests.directories import make_model
from tests.servers import Nginx, find_program, free_port
from tests.servers.programs import CHECKOUT

DEPLOY = CHECKOUT / "deploy"


def instructions(name):
    text = (DEPLOY / "Dockerfile").read_text().replace("\\\n", "")
    return re.findall(rf"(?m)^{name} (.*)$", text)


@pytest.fixture(scope="module")
def services():
    command = [
        find_program("docker-compose"),
        "-f",
        DEPLOY / "compose/compose.yaml",
        "config",
        "--format=json",
    ]
    return json.loads(subprocess.check_output(command))["services"]


def test_the_image_copies_all_that_the_package_needs():
    copies = [line.split()[:-1] for line in instructions("COPY") if not line.startswith("--from")]
    sources = {source for copy in copies for source in copy}
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    packages = {Path(folder).parts[0] for folder in project["tool"]["setuptools"]["package-dir"].values()}
    assert sources >= {"pyproject.toml", project["project"]["readme"], *project["project"]["license-files"]}
    assert sources >= packages
    assert all((CHECKOUT / source).exists() for source in sources)
    assert sources == set(re.findall(r"(?m)^!(.*)$", (DEPLOY / "Dockerfile.dockerignore").read_text()))


def test_the_image_serves_its_own_settings_and_not_as_root():
    command, *arguments = json.loads(instructions("CMD")[-1])
    assert command == serve.name
    with serve.make_context(command, arguments):
        config = given_settings()["config"]
    assert f"deploy/container.yaml {config}" in instructions("COPY")
    assert int(instructions("USER")[-1].partition(":")[0]) > 0


@pytest.mark.parametrize(("status", "exit_code"), [(200, 0), (503, 1)])
def test_the_health_check_follows_ready(started, status, exit_code):
    server = started(Nginx(f"location = /_dcproxy/ready {{ return {status}; }}"))
    _, *arguments = json.loads(instructions("HEALTHCHECK")[0].partition("CMD")[2])
    arguments = [argument.replace("8080", str(server.port)) for argument in arguments]
    assert subprocess.run([sys.executable, *arguments]).returncode == exit_code


def test_compose_wires_two_proxies_to_its_services(services, monkeypatch):
    proxies = {name: service for name, service in services.items() if "build" in service}
    assert len(proxies) == 2
    for name, proxy in proxies.items():
        assert Path(proxy["build"]["context"], proxy["build"]["dockerfile"]) == DEPLOY / "Dockerfile"
        for variable, value in proxy["environment"].items():
            monkeypatch.setenv(variable, value)
        config = load_config(DEPLOY / "container.yaml", Registry())
        assert config.upstream.url == "http://opensearch:9200"
        assert config.cache.redis.address.hosts == (("redis", 6379),)
        assert instructions("EXPOSE") == [f"{config.listen.port} {config.metrics.port}"]
        assert f"server {name}:{config.listen.port} " in (DEPLOY / "compose/nginx.conf").read_text()
    assert {"opensearch", "redis"} <= services.keys()


def test_compose_publishes_on_loopback_only(services):
    assert [port["host_ip"] for service in services.values() for port in service.get("ports", [])] == [
        "127.0.0.1"
    ]


def test_the_balancer_passes_over_a_stopped_instance_and_keeps_the_path(started):
    instance = started(Nginx("return 200 $request_uri;"))
    balancer = started(Nginx.balancing([free_port(), instance.port]))
    for _ in range(4):
        assert balancer.fetch("POST", "/a%2Fb//_search?q=%2B", {"size": 1})[2] == b"/a%2Fb//_search?q=%2B"


def test_the_images_starter_model_gets_phrases_and_any_other_does_not(tmp_path, monkeypatch):
    variables = dict(pair.split("=") for line in instructions("ENV") for pair in line.split())
    monkeypatch.setenv("DCPROXY_UPSTREAM", "http://opensearch:9200")
    config = load_config(DEPLOY / "container.yaml", Registry())
    assert str(config.model) == variables["DCPROXY_STARTER"]
    assert "dcproxy search " in instructions("RUN")[-1]
    for name in ("starter", "own"):
        make_model(tmp_path / name)
    monkeypatch.setenv("DCPROXY_STARTER", str(tmp_path / "starter"))
    folders = None, tmp_path / "starter", tmp_path / "own"
    assert [open_model(folder, Registry()).starter for folder in folders] == [True, True, False]
