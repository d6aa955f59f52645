from pathlib import Path

import pytest

from dcproxy.config.load import load_config
from dcproxy.config.registry import Registry
from dcproxy.errors import ConfigError

REGISTRY = Registry()


@pytest.fixture
def load(tmp_path):
    def load(text, flags=None):
        file = tmp_path / "config.yaml"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(file, REGISTRY, flags)

    return load


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model: m\nmethd: {}", "config.yaml:2: methd: unknown key; did you mean 'method'?"),
        ("Model: m", "config.yaml:1: Model: unknown key; did you mean 'model'?"),
        ("method:\n  max_groups: many", "config.yaml:2: method.max_groups: Input should be a valid integer"),
        ("method:\n  max_groups: yes", "config.yaml:2: method.max_groups: expected a number"),
        ("method:\n  preset: papr", "config.yaml:2: method.preset: unknown value; did you mean 'paper'?"),
        ("method: paper", "config.yaml:1: method: Input should be a mapping"),
        (
            "method:\n  strategy: flatt",
            ":2: method.strategy: unknown selection strategy 'flatt'; did you mean 'flat'?",
        ),
        (
            "method:\n  classifier:\n    name: naive-bayes\n    epsilom: 1",
            ":4: method.classifier.epsilom: unknown key; did you mean 'epsilon'?",
        ),
        (
            "routes:\n- index: a\n- index: b\n  modle: m",
            ":4: routes[1].modle: unknown key; did you mean 'model'?",
        ),
        ("\nmodel: ${DCPROXY_UNSET}", ":2: model: the environment variable DCPROXY_UNSET is not set"),
        ("model: a\nmodel: b", ":2: model: already set on line 1"),
        ("method:\n\tpreset: paper", ":2: not valid YAML: indent with spaces, not tabs"),
        ("- model", "expected lines of the form"),
        ("model: !!python/object/apply:os.getcwd []", ":1: not valid YAML"),
        ("model: 2024-13-45", "not valid YAML"),
        ("model: &a [*a]", "nested over 32 deep"),
        ("model: " + "[" * 5000, "nested"),
        ("#" * (2 << 20), "larger than 1 MiB"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named_with_its_place(load, text, message):
    with pytest.raises(ConfigError) as caught:
        load(text)
    assert message in str(caught.value)


def test_aliases_cannot_blow_a_file_up(load):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    with pytest.raises(ConfigError, match="more than 100000 values"):
        load("\n".join(["a0: &a0 x", *levels]))


def test_variables_are_values_and_never_yaml(load, monkeypatch):
    monkeypatch.setenv("FOLDER", "/x: [y] #z")
    config = load("model: ${FOLDER}/$${KEPT}\nmethod:\n  max_groups: ${DCPROXY_UNSET:-7}")
    assert (config.model, config.method.max_groups) == (Path("/x: [y] #z/${KEPT}"), 7)


def test_a_wrong_secret_is_not_shown(load, monkeypatch):
    monkeypatch.setenv("SECRET", "hunter2")
    with pytest.raises(ConfigError) as caught:
        load("method:\n  max_groups: ${SECRET}\n  preset: ${SECRET}")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it(load, tmp_path, encoding):
    text = "# Réglages du modèle, à vérifier\r\n\r\nmodel: modèle\r\nmethod:\r\n"
    assert load(text.encode(encoding)).model == tmp_path / "modèle"


def test_flags_override_the_file_and_are_relative_to_the_working_folder(load):
    text = "model: a\nmethod:\n  max_groups: 5\n  classifier: {name: naive-bayes, epsilon: 2}"
    config = load(text, {"model": Path("b"), "method.preset": None, "method.classifier.name": "naive-bayes"})
    assert (config.model, config.method.max_groups) == (Path.cwd() / "b", 5)
    assert config.method.classifier.options == {"epsilon": 2}
    assert (
        load(text, {"method.classifier.name": "discriminative-naive-bayes"}).method.classifier.options == {}
    )


def test_a_set_key_overrides_the_preset(load):
    method = load("method: {preset: paper, strategy: flat}").method.resolved()
    assert (method.strategy.name, method.classifier.name) == ("flat", "discriminative-naive-bayes")


@pytest.mark.parametrize("text", ["", "# Nothing is set.\n", "---\n"])
def test_an_empty_file_gives_the_defaults(load, text):
    assert load(text) == load_config(None, REGISTRY)


def test_a_flag_can_name_the_plugin_whose_options_are_in_the_file(load):
    assert load("search: {index: pages}", {"search.name": "solr"}).search.options == {"index": "pages"}


def test_a_tilde_that_names_no_user_is_part_of_the_name(load, tmp_path):
    assert load("model: ~draft/m").model == tmp_path / "~draft" / "m"


@pytest.mark.parametrize("text", ["", "search:", "search: {index: pages}"])
def test_the_usual_search_source_needs_no_name(load, text):
    assert load(text).search.name == "elasticsearch"


def test_a_cache_keeps_its_own_defaults_beside_a_key_that_is_set(load):
    cache = load("cache: {rows: {memory_mb: 1}, live: }").cache
    assert (cache.rows.memory_mb, cache.rows.enabled, cache.rows.redis) == (1, False, False)
    assert (cache.live.lifetime_seconds, cache.windows.lifetime_seconds) == (3600, 60)
