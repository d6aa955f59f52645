import pytest

from dcproxy.config.words import WordSettings
from dcproxy.text.words import Words

WORDS = Words(WordSettings())


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("C++ and C#, a+b", ["c++", "and", "c#", "a", "b"]),
        ("Größe: re\u0301sume\u0301, Silben\u00adtrennung", ["größe", "résumé", "silbentrennung"]),
        ("हिन्दी भाषा।", ["हिन्दी", "भाषा"]),
        ("iPhone手机壳，猫", ["iphone", "手机", "机壳", "手", "机", "壳", "猫"]),
        ("ｶﾒﾗ", ["カメ", "メラ"]),
        ("학교에서", ["학교", "교에", "에서"]),
        ("น้ำดื่ม"[3:], ["ดื่", "ื่ม"]),
    ],
)
def test_tokens_in_any_script(text, tokens):
    assert WORDS.tokens(text) == tokens


def test_the_rule_of_format_1_keeps_a_run_whole_and_cuts_at_marks():
    assert Words(WordSettings(rule="letters")).tokens("手机壳 भाषा") == ["手机壳", "भ", "ष"]


def test_spaces_go_only_between_the_words_of_scripts_without_them():
    plain, chinese, broken = WORDS.spaced(["Größe, size", "我喜欢音乐", "猫\0\ud800"])
    assert (plain, chinese.split(), broken.split()[0]) == ("Größe, size", ["我", "喜欢", "音乐"], "猫")


def test_several_languages_stem_in_turn_and_only_the_first_drops_words():
    word = Words(WordSettings(language="English, german")).word
    assert word("running") == word("runs")
    assert word("häuser") == word("haus")
    assert (word("the"), word("war")) == ("", "war")


@pytest.mark.parametrize("language", ["germn", "auto,german", ""])
def test_an_unknown_language_is_refused(language):
    with pytest.raises(ValueError, match="unknown language"):
        WordSettings(language=language)
