from dcproxy.config.file import ConfigFile


def test_a_no_break_space_is_a_space_except_in_quotes(tmp_path):
    text = 'listen:~\n~~port:~9000~# Ours\nbuild: {include:~["A~B",~C]}\n'.replace("~", "\xa0")
    (tmp_path / "a.yaml").write_text(text, "utf-8")
    assert ConfigFile(tmp_path / "a.yaml").values == {
        "listen": {"port": 9000},
        "build": {"include": ["A\xa0B", "C"]},
    }
