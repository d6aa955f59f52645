"""The manual covers every setting, hook and command, and its links and examples hold."""

import re
import shlex
import subprocess
import sys

import click
import pytest
import yaml

from dcproxy import hookspecs
from dcproxy.cli import COMMANDS, main
from dcproxy.config.load import load_config
from dcproxy.config.reference import settings_of
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.edits.file import parse_edits
from tests.certificates import self_signed
from tests.manual import DOCS, PAGES

ROOT = DOCS.parent
MANUAL = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
REGISTRY = Registry()
each_page = pytest.mark.parametrize("page", MANUAL, ids=lambda page: str(page.relative_to(ROOT)))


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", text_of(page), re.DOTALL | re.MULTILINE)


def links(page):
    prose = re.sub(r"```.*?```", "", text_of(page), flags=re.DOTALL)
    targets = (target.partition("#") for target in re.findall(r"\]\(([^):]+)\)", prose))
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in targets]


def test_the_reference_is_current(tmp_path):
    """In a new process, since click keeps a command's help flags from its first use."""
    subprocess.run([sys.executable, "-m", "tests.manual", tmp_path], cwd=ROOT, check=True)
    for name in PAGES:
        assert text_of(DOCS / name) == text_of(tmp_path / name), "run `make docs`"


def test_every_setting_has_help():
    models = [Config, *(plugin.options_model for kind in REGISTRY.kinds for plugin in kind.values())]
    assert [each.key for model in models for each in settings_of(model) if not each.help] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example_and_help_for_each_flag(name):
    command = main.get_command(click.Context(main), name)
    assert f"dcproxy {name}" in command.help.partition("Example")[2]
    assert [flag.name for flag in command.params if isinstance(flag, click.Option) and not flag.help] == []


def test_every_hook_is_documented():
    hooks = {name for name in dir(hookspecs) if name.startswith("dcproxy_")}
    assert set(re.findall(r"^\| `(dcproxy_\w+)`", text_of(DOCS / "plugins.md"), re.MULTILINE)) == hooks


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                target
            )


def test_the_readme_leads_to_every_page():
    assert set(MANUAL[1:]) - {target for target, _ in links(MANUAL[0])} == set()


def test_the_example_configuration_loads():
    assert load_config(ROOT / "config.yaml", REGISTRY).search.name == "elasticsearch"


@pytest.mark.parametrize(
    "example", [each for page in MANUAL for each in blocks(page, "yaml")], ids=lambda text: text[:30]
)
def test_yaml_examples_load(example, tmp_path, monkeypatch):
    for variable in re.findall(r"\$\{(\w+)\}", example):
        monkeypatch.setenv(variable, "redis://localhost" if variable == "REDIS_URL" else "secret")
    for name in re.findall(r"(\w+)\.pem", example):
        self_signed(tmp_path, name)
    if example.startswith("rename:"):
        assert {edit.kind for edit in parse_edits(example, "edits.yaml").edits} == set(
            yaml.safe_load(example)
        )
        return
    (tmp_path / "config.yaml").write_text(example, encoding="utf-8")
    assert load_config(tmp_path / "config.yaml", REGISTRY).model_fields_set == set(yaml.safe_load(example))


def test_the_python_example_runs(capsys):
    exec(blocks(DOCS / "python.md", "python")[0], {})
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == ["Animals", "Vehicles"]


@each_page
def test_the_commands_shown_take_their_flags(page):
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if line.startswith("dcproxy "):
            _, name, *words = shlex.split(line.partition(" | ")[0], comments=True)
            flags = {
                flag for each in main.get_command(click.Context(main), name).params for flag in each.opts
            }
            assert {word for word in words if word.startswith("--")} <= flags, line
