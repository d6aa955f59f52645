"""The general-purpose directory that comes with dcproxy."""

from collections.abc import Iterator
from importlib.resources import as_file, files

from dcproxy.contracts.directory import Match, Record, Source, SourceFile
from dcproxy_plugins.directories.lines import Lines


class Starter(Lines):
    """The built-in, model-written directory of general topics, named by the word `starter`."""

    name = "starter"

    @classmethod
    def claims(cls, location: str) -> bool:
        return location == cls.name

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        return Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        with as_file(files("dcproxy") / "data" / "starter") as folder:
            for file in source.files(str(folder) if self.claims(source.location) else None):
                yield from self.categories(file)
