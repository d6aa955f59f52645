"""Chooses the directory source for each file, and gives it its options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dcproxy.config.build import BuildSettings
from dcproxy.config.choice import Choice
from dcproxy.config.registry import Plugins
from dcproxy.contracts.directory import DirectorySource, Match, SourceFile
from dcproxy.errors import ConfigError, InputError, suggest
from dcproxy.files.download import public_name
from dcproxy.files.opening import Opener, local_path

Formats = Plugins[DirectorySource]


@dataclass(frozen=True)
class Part:
    """The `Source` that one format reads: a location, or those of its files that are in the format."""

    location: str
    format: str
    opener: Opener
    recognised: Sequence[SourceFile] = ()
    quiet: bool = False

    @property
    def language(self) -> str:
        return self.opener.settings.words.languages[0]

    def files(self, location: str | None = None) -> Sequence[SourceFile]:
        if location is None and self.recognised:
            return self.recognised
        return self.opener.files(location or self.location)

    def report(self, message: str) -> None:
        if not self.quiet:
            self.opener.report(message)


def is_model(location: str) -> bool:
    return "://" not in location and any(local_path(location).glob("*/tree.parents.npy"))


def parts_of(location: str, named: str | None, formats: Formats, opener: Opener) -> list[Part]:
    """One part for each format found at `location`, or one for the format that the user `named`."""
    if named:
        return [Part(location, formats[named.lower()].name, opener)]
    for name, plugin in formats.items():
        if plugin.claims(location):
            return [Part(location, name, opener)]
    if is_model(location):
        raise InputError(f"{location}: is a model; build from the directory that it was made of")
    files = opener.files(location)
    by_format: dict[str | None, list[SourceFile]] = {}
    others = files
    for name, plugin in formats.items():
        if len(others) > 1 and (together := plugin.recognises_together(others)):
            by_format[name] = list(together)
            taken = {file.name for file in together}
            others = [file for file in others if file.name not in taken]
    for file in others:
        by_format.setdefault(_format_of(file, formats), []).append(file)
    unknown = by_format.pop(None, [])
    if not by_format:
        if not any(file.head.strip() for file in files):
            raise InputError(f"{public_name(location)}: is empty")
        raise InputError(
            f"{public_name(location)}: is in no known format; name one with --format: {', '.join(formats)}"
        )
    for other in unknown:
        opener.report(f"Warning: {other.name} is in no known format and is left out")
    return [Part(location, str(name), opener, found) for name, found in by_format.items()]


def _format_of(file: SourceFile, formats: Formats) -> str | None:
    matches = {name: plugin.recognises(file) for name, plugin in formats.items()}
    best = max(matches, key=matches.__getitem__, default=None)
    return best if best and matches[best] > Match.NONE else None


def create_readers(
    names: Sequence[str], formats: Formats, settings: BuildSettings, options: Mapping[str, Any]
) -> dict[str, DirectorySource]:
    """The plugins by name. A key of `options` is `format.option`, or `option` for each format that has it."""
    values: dict[str, dict[str, Any]] = {name: {} for name in names}
    for choice in settings.formats:
        values.get(choice.name, {}).update(choice.options)
    owners: dict[str, list[str]] = {}
    for name in values:
        for option, field in formats[name].options_model.model_fields.items():
            for key in (field.alias or option, f"{name}.{field.alias or option}"):
                owners.setdefault(key, []).append(name)
    for key, value in options.items():
        if key not in owners:
            valid = [known for known in owners if ("." in known) == ("." in key)]
            raise ConfigError(f"no option {key!r} for {' or '.join(values)}; {suggest(key, valid)}")
        for name in owners[key]:
            values[name][key.rpartition(".")[2]] = value
    return {name: formats.create(Choice(name=name, **given)) for name, given in values.items()}
