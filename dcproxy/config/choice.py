"""How YAML chooses a plugin: by its name alone, or by `name` beside the plugin's options."""

import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo, model_validator

from dcproxy.errors import ConfigError


class Choice(BaseModel):
    """A plugin's name and the options given for it."""

    model_config = ConfigDict(extra="allow", frozen=True)

    name: str

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


def _among(kind: str) -> AfterValidator:
    """Check a choice while the file loads, so that a mistake is reported with its place."""

    def check(choice: Choice, info: ValidationInfo) -> Choice:
        if not info.context:
            return choice
        try:
            plugin = getattr(info.context["registry"], kind)[choice.name]
        except ConfigError as error:
            raise ValueError(str(error)) from None
        options = plugin.options_model.model_validate(choice.options, context=info.context)
        return Choice(name=plugin.name, **options.model_dump(exclude_unset=True, by_alias=True))

    return AfterValidator(check)


def _table_by_name(given: Any, info: ValidationInfo) -> Any:
    """A name that is a folder, or has a slash, stands for `{name: model2vec, source: NAME}`."""
    choice = {"name": given} if isinstance(given, str) else given
    name = choice.get("name") if isinstance(choice, dict) else None
    if not info.context or not isinstance(name, str) or name in info.context["registry"].encoders:
        return given
    is_folder = name and os.path.isdir(Path(info.context.get("folder", ""), name))  # noqa: PTH112
    return choice | {"name": "model2vec", "source": name} if is_folder or "/" in name else given


DirectoryChoice = Annotated[Choice, _among("directories")]
SearchChoice = Annotated[Choice, _among("searches")]
StrategyChoice = Annotated[Choice, _among("strategies")]
ClassifierChoice = Annotated[Choice, _among("classifiers")]
EncoderChoice = Annotated[Choice, BeforeValidator(_table_by_name), _among("encoders")]
GrouperChoice = Annotated[Choice, _among("groupers")]
NamerChoice = Annotated[Choice, _among("namers")]
