"""The build section."""

from typing import Self

from pydantic import Field, SecretStr, field_validator, model_validator

from dcproxy.config.choice import Choice, DirectoryChoice, EncoderChoice
from dcproxy.config.paths import PathSetting
from dcproxy.config.words import WordSettings
from dcproxy.contracts.plugin import ConfigPath, Options


class EndpointSettings(Options):
    """An OpenAI-compatible API that names the topics. It is sent some of the documents' text."""

    url: str | None = Field(None, pattern=r"^https?://[^\s?#]+$")
    """Its base URL, such as `http://localhost:11434/v1`. Unset: nothing is sent."""
    model: str = ""
    """The language model to ask."""
    api_key: SecretStr | None = None
    """Sent as a bearer token."""
    ca_file: ConfigPath | None = None
    """PEM certificates to trust instead of the usual ones."""
    timeout_seconds: float = Field(60, gt=0)
    """How long it may take over one name."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.url) != bool(self.model):
            raise ValueError("give both the namer's url and its model")
        return self


class LearnSettings(Options):
    """How `dcproxy learn` finds topics."""

    count: int | None = Field(None, ge=2, le=1000)
    """How many topics the lowest level has. Unset: as many as the documents show."""
    sample: int = Field(30_000, ge=10, le=200_000)
    """The most documents to learn from. The time to compare them grows with the square of this."""
    namer: EndpointSettings = EndpointSettings()
    """An endpoint to ask for better names."""


class BuildSettings(Options):
    """How `dcproxy build` makes a model."""

    words: WordSettings = WordSettings()
    """How text becomes words."""
    encoder: EncoderChoice = Choice(name="static")
    """The encoder, with its options. The model keeps it."""
    include: tuple[PathSetting, ...] = ()
    """Keep only these branches, even where a format leaves them out. Unset: every branch."""
    exclude: tuple[PathSetting, ...] = ()
    """Drop these branches."""
    formats: tuple[DirectoryChoice, ...] = ()
    """Options for directory sources: each entry is a source's `name` beside its options."""
    encoding: str | None = None
    """The encoding of text files, such as `cp1251`. Unset: detected among UTF-8, UTF-16, the language's
    Windows code page, and those of Cyrillic, Chinese, Japanese and Korean."""
    check_names: bool = True
    """Stop when the categories' names look misread, such as sentences or names with separators."""
    max_unpacked_gb: float = Field(20, gt=0)
    """Refuse a download, an archive or a compressed file that comes to more than this."""
    learn: LearnSettings = LearnSettings()
    """How `dcproxy learn` finds topics."""

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str | None) -> str | None:
        try:
            "".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError(f"unknown encoding {encoding!r}") from None
        return encoding
