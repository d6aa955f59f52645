import pytest

from dcproxy.config.registry import Registry
from dcproxy.errors import ConfigError
from dcproxy.evaluation.configurations import read_configurations

REGISTRY = Registry()


def read(name, file=None, **flags):
    return read_configurations([name], file, flags, REGISTRY)[name]


def test_words_and_settings_override_the_preset_in_any_order_and_case():
    config = read("classifier.epsilon=1e-3, Flat ,paper,query_candidates=5,exclude=[A > B, C],")
    method = config.method.resolved()
    assert (method.strategy.name, method.query_candidates) == ("flat", 5)
    assert method.classifier.name == "discriminative-naive-bayes"
    assert method.classifier.options == {"epsilon": 0.001}
    assert len(method.exclude) == 2


def test_a_configuration_stands_over_the_flags_and_they_over_the_file(tmp_path):
    file = tmp_path / "base.yaml"
    file.write_text("method: {max_groups: 7, strategy: flat, classifier: {name: svm, cost: 3}}")
    flags = {"method.strategy.name": "hierarchical", "method.preset": "paper"}
    method = read("default,classifier.max_examples=9", file, **flags).method
    assert (method.preset, method.max_groups, method.strategy.name) == ("default", 7, "hierarchical")
    assert method.classifier.options == {"cost": 3, "max_examples": 9}


def test_a_yaml_file_a_model_and_word_settings(tmp_path):
    (tmp_path / "mine.yaml").write_text("method: {max_groups: 7}")
    config = read(f"{tmp_path}/mine.yaml,model={tmp_path}/2024,build.words.stem=false")
    assert (config.method.max_groups, config.model, config.build.words.stem) == (7, tmp_path / "2024", False)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("papr", "did you mean 'paper'"),
        ("paper,default", "give --compare once for each"),
        ("max_group=3", "did you mean 'max_groups'"),
        ("max_groups=", "write a value"),
        ("svm,classifier.cost=0", "greater than 0"),
        ("absent.yaml", "absent.yaml"),
        (" , ", "name a preset"),
    ],
)
def test_a_mistake_is_named(name, message):
    with pytest.raises(ConfigError, match=message):
        read(name)
