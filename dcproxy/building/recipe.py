"""What decides a model besides its directory."""

from dataclasses import dataclass, replace
from typing import Self

from dcproxy.config.choice import Choice
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.config.words import PAPER_WORDS, WordSettings
from dcproxy.contracts.method import Classifier
from dcproxy.model.model import Model
from dcproxy.text.vectors import word_vectors


@dataclass(frozen=True)
class Recipe:
    words: WordSettings
    encoder: Choice
    classifiers: tuple[Choice, ...]
    """Those to train."""

    @classmethod
    def configured(cls, config: Config, registry: Registry) -> Self:
        """For a model that the default method and every configured one can use."""
        routes = (route.method for route in config.routes if route.method)
        chosen: dict[str, Choice] = {}
        for choice in (method.resolved().classifier for method in (config.method, *routes, MethodSettings())):
            if _trains(registry.classifiers[choice.name]):
                chosen.setdefault(choice.name, choice)
        encoder = config.build.encoder
        if "encoder" not in config.build.model_fields_set and not word_vectors():
            encoder = Choice(name="terms")
        words = config.build.words
        if config.method.preset == "paper":  # The preset's word settings, under those that the user set.
            words = PAPER_WORDS.model_copy(update=words.model_dump(exclude_unset=True))
        return cls(words, encoder, tuple(chosen.values()))

    def keeping(self, model: Model, words: bool = True, encoder: bool = True) -> Self:
        """With the word settings and the encoder that an earlier model was built with."""
        recipe = replace(self, words=model.word_settings) if words else self
        return replace(recipe, encoder=Choice(**model.manifest.encoder)) if encoder else recipe

    def fingerprint(self, registry: Registry) -> str:
        """Changes with any setting, and with any plugin's revision or default option."""
        encoder = self.encoder.name, registry.encoders[self.encoder.name].revision
        parts = [self.words, encoder, registry.encoders.options(self.encoder)]
        for each in self.classifiers:
            parts += [each.name, registry.classifiers[each.name].revision, registry.classifiers.options(each)]
        return repr(parts)


def _trains(classifier: type[Classifier]) -> bool:
    return any("train" in vars(base) for base in classifier.__mro__ if base is not Classifier)
