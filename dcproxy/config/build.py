"""The build section."""

from pydantic import Field, field_validator

from dcproxy.config.choice import Choice, DirectoryChoice, EncoderChoice
from dcproxy.config.paths import PathSetting
from dcproxy.config.words import WordSettings
from dcproxy.contracts.plugin import Options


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

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str | None) -> str | None:
        try:
            "".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError(f"unknown encoding {encoding!r}") from None
        return encoding
