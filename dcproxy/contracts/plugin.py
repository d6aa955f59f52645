"""What every plugin has: a name and typed options."""

import os
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo, model_validator
from pydantic_core import InitErrorDetails, PydanticCustomError

from dcproxy.errors import suggest


def invalid_key(key: object, message: str) -> ValidationError:
    """An error for a validator to raise about one key of the mapping that it checks."""
    error = PydanticCustomError("invalid_key", "{message}", {"message": message})
    return ValidationError.from_exception_data(
        "options", [InitErrorDetails(type=error, loc=(str(key),), input=None)]
    )


class Options(BaseModel):
    """The base of every group of settings. A field's docstring is its help text."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, hide_input_in_errors=True
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if given is None:  # A YAML section whose keys are all commented out.
            return {}
        if isinstance(given, dict):
            known = {field.alias or name: field.annotation for name, field in cls.model_fields.items()}
            for key, value in given.items():
                if key not in known:
                    raise invalid_key(key, f"unknown key; {suggest(key, known)}")
                if isinstance(value, bool) and known[key] in (int, float, int | None, float | None):
                    raise invalid_key(key, "expected a number")
        return given


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / os.path.expanduser(path)  # noqa: PTH111  Path.expanduser raises for an unknown user.


ConfigPath = Annotated[Path, AfterValidator(_beside_config)]
"""A path among the options. A relative one starts at the folder of the configuration file."""


class Plugin:
    """A component that YAML chooses by name. The first line of a subclass's docstring describes it."""

    name: ClassVar[str]
    options_model: ClassVar[type[Options]] = Options

    def __init__(self, options: Options) -> None:
        self.options = options
