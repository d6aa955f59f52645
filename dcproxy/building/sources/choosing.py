"""Chooses the directory source for each file, and gives it its options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dcproxy.config.build import BuildSettings
from dcproxy.config.choice import Choice
from dcproxy.config.registry import Registry
from dcproxy.console.progress import Progress
from dcproxy.contracts.directory import DirectorySource, Match, SourceFile
from dcproxy.errors import ConfigError, InputError, suggest
from dcproxy.files.download import public_name
from dcproxy.files.opening import Opener, local_path


@dataclass(frozen=True, eq=False)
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


def format_of_each(locations: Sequence[object], formats: Sequence[str]) -> list[str | None]:
    if len(formats) not in (0, 1, len(locations)):
        raise ConfigError("give --format once for all sources or once for each; `auto` recognises one")
    named = [None if name == "auto" else name for name in formats] or [None]
    return named * len(locations) if len(named) == 1 else named


class Chooser(Opener):
    """Opens locations, and finds the formats that read them."""

    def __init__(self, registry: Registry, settings: BuildSettings, report: Progress) -> None:
        super().__init__(settings, report)
        self._formats = registry.directories

    def claimant(self, location: str) -> str | None:
        """The format that takes the location unopened."""
        return next((name for name, plugin in self._formats.items() if plugin.claims(location)), None)

    def parts(self, location: str, named: str | None = None) -> list[Part]:
        """One part for each format found at `location`, or one for the format that the user `named`."""
        if named := self._formats[named.lower()].name if named else self.claimant(location):
            return [Part(location, named, self)]
        if is_model(location):
            raise InputError(f"{location}: is a model; build from the directory that it was made of")
        by_format = self._by_format(self.files(location))
        unknown = by_format.pop("", [])
        if not by_format:
            fault = f"is in no known format; name one with --format: {', '.join(self._formats)}"
            has_text = any(file.head.strip() for file in unknown)
            raise InputError(f"{public_name(location)}: {fault if has_text else 'is empty'}")
        for other in unknown:
            self.report(f"Warning: {other.name} is in no known format and is left out")
        return [Part(location, name, self, found) for name, found in by_format.items()]

    def _by_format(self, files: Sequence[SourceFile]) -> dict[str, list[SourceFile]]:
        """Files in no known format are under the empty name."""
        by_format: dict[str, list[SourceFile]] = {}
        for name, plugin in self._formats.items():
            if len(files) > 1 and (together := plugin.recognises_together(files)):
                by_format[name] = list(together)
                taken = {file.name for file in together}
                files = [file for file in files if file.name not in taken]
        for file in files:
            matches = {"": Match.NONE} | {
                name: plugin.recognises(file) for name, plugin in self._formats.items()
            }
            by_format.setdefault(max(matches, key=matches.__getitem__), []).append(file)
        return by_format

    def readers(self, parts: Sequence[Part], options: Mapping[str, Any]) -> dict[str, DirectorySource]:
        """The parts' plugins by name. A key is `format.option`, or `option` for all that have it."""
        values: dict[str, dict[str, Any]] = {part.format: {} for part in parts}
        for choice in self.settings.formats:
            values.get(choice.name, {}).update(choice.options)
        owners: dict[str, list[str]] = {}
        for name in values:
            for option, field in self._formats[name].options_model.model_fields.items():
                for key in (field.alias or option, f"{name}.{field.alias or option}"):
                    owners.setdefault(key, []).append(name)
        for key, value in options.items():
            if key not in owners:
                valid = [known for known in owners if ("." in known) == ("." in key)]
                raise ConfigError(f"no option {key!r} for {' or '.join(values)}; {suggest(key, valid)}")
            for name in owners[key]:
                values[name][key.rpartition(".")[2]] = value
        return {name: self._formats.create(Choice(name=name, **given)) for name, given in values.items()}
