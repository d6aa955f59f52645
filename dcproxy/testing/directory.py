"""The contract of directory sources that read files."""

import gzip
from collections.abc import Collection
from pathlib import Path
from typing import ClassVar

from dcproxy.building.sources import read_sources
from dcproxy.config.build import BuildSettings
from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, Listing
from dcproxy.errors import InputError
from dcproxy.testing.base import PluginContract


class DirectorySourceContract(PluginContract):
    """Reads a sample whole, compressed, empty and cut short."""

    sample: ClassVar[bytes]
    """A small file in the format."""
    paths: ClassVar[Collection[CategoryPath]]
    """The paths of the sample's listings and categories."""
    _hook = "dcproxy_directory_sources"

    def test_the_sample_gives_its_paths_plain_or_compressed(self, tmp_path: Path) -> None:
        for data in (self.sample, gzip.compress(self.sample)):
            found = self._read(tmp_path, data)
            assert found == set(self.paths), f"found {sorted(found)}"

    def test_a_damaged_file_raises_nothing_but_input_error(self, tmp_path: Path) -> None:
        step = max(len(self.sample) // 20, 1)
        for data in [bytes(range(256)), *(self.sample[:end] for end in range(0, len(self.sample), step))]:
            try:
                self._read(tmp_path, data)
            except InputError as error:
                if "sample" not in str(error):
                    raise AssertionError("the message does not name the file") from error

    def _read(self, folder: Path, data: bytes) -> set[CategoryPath]:
        (folder / "sample").write_bytes(data)
        settings = BuildSettings(formats=(self._choice(),))
        records = read_sources([folder / "sample"], self._registry(), settings, formats=[self.plugin.name])
        return {record.path for record in records if isinstance(record, Listing | Category)}
