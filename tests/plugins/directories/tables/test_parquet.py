import json
import random
from contextlib import suppress

import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from dcproxy.contracts.directory import Listing
from dcproxy.errors import InputError
from tests.sources import read, write


def saved(folder, metadata=None, **columns):
    table = Table.from_pydict(columns, metadata=metadata)
    write_parquet(table, folder / "a.parquet")
    return folder / "a.parquet"


def texts(*values):
    return Array(list(values), DataType.string())


def test_columns_are_read_as_in_any_table(tmp_path):
    file = saved(
        tmp_path,
        category=texts("A > B", "C"),
        title=texts("x", None),
        image=Array([b"1", b"2"], DataType.binary()),
    )
    assert read(file)[0] == Listing(("A", "B"), "x")


def test_numbered_classes_get_the_names_that_the_file_holds(tmp_path):
    features = {"text": {"_type": "Value"}, "label": {"_type": "ClassLabel", "names": ["World", "Sport"]}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    file = saved(tmp_path, metadata, text=texts("x", "y"), label=Array([1, 0], DataType.int64()))
    assert read(file) == [Listing(("Sport",), "", "x"), Listing(("World",), "", "y")]


def test_a_damaged_file_is_refused(tmp_path):
    whole, draw = saved(tmp_path, category=texts("A", "B")).read_bytes(), random.Random(1)
    with pytest.raises(InputError, match=r"b\.parquet: cannot be read as Parquet"):
        read(write(tmp_path, "b.parquet", whole[:-9]))
    for _ in range(40):
        damaged = bytearray(whole)
        damaged[draw.randrange(len(whole))] ^= 0x55
        with suppress(InputError):
            assert read(write(tmp_path, "b.parquet", bytes(damaged)))
