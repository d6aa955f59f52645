from dcproxy.files.changes import stamp


def test_a_broken_link_hides_no_other_file_of_its_folder(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "gone")
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/part").write_text("text")
    assert {file for file, *_ in stamp([tmp_path])} == {tmp_path / "inner", tmp_path / "inner/part"}
