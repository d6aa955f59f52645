"""The method section."""

from typing import Any, Literal, Self

from pydantic import Field

from dcproxy.config.choice import Choice, ClassifierChoice, StrategyChoice
from dcproxy.contracts.plugin import Options

_PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "strategy": Choice(name="ancestor-assistant"),
        "classifier": Choice(name="discriminative-naive-bayes"),
    },
}


class MethodSettings(Options):
    """How hits are classified. A key that is set overrides the preset."""

    preset: Literal["default", "paper"] = "default"
    """`paper` is Deep Classifier as published."""
    strategy: StrategyChoice = Choice(name="flat")
    """The selection strategy, with its options."""
    classifier: ClassifierChoice = Choice(name="naive-bayes")
    """The classifier, with its options."""
    query_candidates: int = Field(20, ge=0, le=1000)
    """How many of the query's best categories become candidates."""
    max_groups: int = Field(20, ge=1)
    """The most nodes of the tree that hold hits."""

    def resolved(self) -> Self:
        """These settings with the preset's values for the keys that are not set."""
        unset = {
            key: value for key, value in _PRESETS[self.preset].items() if key not in self.model_fields_set
        }
        return self.model_copy(update=unset)
