import pytest
from openpyxl import Workbook, load_workbook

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


def test_a_damaged_workbook_is_refused(file, tmp_path):
    with pytest.raises(InputError, match="truncated"):
        read(write(tmp_path, "b.xlsx", file.read_bytes()[:-50]))


@pytest.mark.parametrize("cell", ["Z1048576", "CQ1048576", "XFD1048576"])
def test_a_stray_cell_far_away_is_named_unless_its_sheet_is_not_read(file, cell):
    book = load_workbook(file)
    book["Old"][cell] = "x"
    book["Toys"][cell].number_format = "0.0"
    book.save(file)
    assert paths(read(file))[-1] == "Toys"
    with pytest.raises(InputError, match=rf"\[Old\]: has only 3 filled cells but reaches {cell}"):
        read(file, options={"sheet": "Old"})


def test_a_sheet_of_codes_is_read_only_where_no_other_has_categories(file):
    book = load_workbook(file)
    sheet = book.create_sheet("Regions")
    for row in [("Code", "Name"), (1, "North"), (11, "Isles")]:
        sheet.append(row)
    book.save(file)
    assert "North" not in paths(read(file))
    assert paths(read(file, options={"sheet": "Regions"})) == ["North", "North > Isles"]


def test_a_sheet_that_is_marked_as_encrypted_is_refused(tmp_path):
    book = Workbook()
    book.active.append(["path"])
    book.save(file := tmp_path / "a.xlsx")
    content = bytearray(file.read_bytes())
    entry = content.rindex(b"PK\1\2", 0, content.rindex(b"xl/worksheets/sheet1.xml"))
    content[entry + 8] |= 1  # The first flag of the sheet's entry in the zip's directory.
    file.write_bytes(content)
    with pytest.raises(InputError, match=r"a\.xlsx: cannot be read as a workbook"):
        read(file)
