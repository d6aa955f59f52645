import pytest
from openpyxl import Workbook

from dcproxy.contracts.directory import Listing
from dcproxy.errors import InputError
from tests.sources import paths, read, write


@pytest.fixture
def file(tmp_path):
    book = Workbook()
    book.active.title = "Notes"
    book.active.append(["Ask the shop before you edit this."])
    sheet = book.create_sheet("Shop")
    for row in [
        ["Stock"],
        [],
        [None, "Level 1", "Level 2", "Level 3", "Name"],
        [None, "Wine", 2019, "Red", "Rioja"],
    ]:
        sheet.append(row)
    sheet.append([None, "Wine", None, "Rosé", 1664])
    sheet.merge_cells("C4:C5")
    for name, state in [("Toys", "visible"), ("Old", "hidden")]:
        sheet = book.create_sheet(name)
        sheet.append(["Category"])
        sheet.append([name])
        sheet.sheet_state = state
    book.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


def test_every_visible_sheet_with_a_header_is_read(file):
    messages = []
    records = read(file, messages=messages)
    assert records[:2] == [
        Listing(("Wine", "2019", "Red"), "Rioja"),
        Listing(("Wine", "2019", "Rosé"), "1664"),
    ]
    assert paths(records[2:]) == ["Toys"]
    assert any("a.xlsx[Notes] has no column for the category" in message for message in messages)


def test_a_sheet_can_be_named(file):
    assert paths(read(file, options={"sheet": "old"})) == ["Old"]
    with pytest.raises(InputError, match="no sheet 'Shoq'"):
        read(file, options={"sheet": "Shoq"})
    with pytest.raises(InputError, match=r"\[Notes\]: no column is called"):
        read(file, options={"sheet": "Notes"})


def test_a_damaged_or_vast_workbook_is_refused(file, tmp_path):
    with pytest.raises(InputError, match="truncated"):
        read(write(tmp_path, "b.xlsx", file.read_bytes()[:-50]))
    book = Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "path"
    book.save(file)
    with pytest.raises(InputError, match="Cell limit"):
        read(file)
