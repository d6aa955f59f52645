import random

import numpy as np
import pytest

from dcproxy.text.languages import CONTENT_WORD, FUNCTION_WORD, LANGUAGES, read_languages
from dcproxy.text.tokens import character_grams, tokenise, visible_words


def words(text):
    tokens = tokenise([text])
    return [tokens.spelling(word, word) for word in range(len(tokens.keys))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C++ and C#, but a+b", ["C++", "and", "C#", "but", "a", "b"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("Re\u0301sume\u0301 «мир»", ["Résumé", "мир"]),
        ("金融工具会计GPS卫星", ["金融", "工具", "会计", "GPS", "卫星"]),
        ("🐆𠮷 東京の大学", ["𠮷", "東京", "の", "大学"]),
        ("อาหารอร่อย", ["อาหาร", "อร่อย"]),
        ("a\0b \ud800", ["a", "b"]),
    ],
)
def test_words_of_any_script(text, expected):
    assert words(text) == expected


def test_keys_ignore_case_and_accents_and_roots_most_endings():
    tokens = tokenise(["Résumé resume socket Sockets Schule Schulen cat cats школа школы"])
    assert tokens.keys[0] == tokens.keys[1]
    assert len(set(tokens.keys[2:])) == 8
    assert list(tokens.roots[::2]) == list(tokens.roots[1::2])
    assert len(set(tokens.roots)) == 5


def test_a_compound_shares_runs_of_letters_with_its_part():
    keys, owners = character_grams(tokenise(["Zivilprozessrecht Recht Garten"]), np.ones(3), 5)
    assert set(keys[owners == 1]) < set(keys[owners == 0])
    assert not set(keys[owners == 2]) & set(keys[owners == 0])


def test_visible_words_are_whole():
    assert visible_words("FFmpeg on Wi-Fi, see os.path. FFmpeg") == [
        "ffmpeg",
        "on",
        "wi-fi",
        "see",
        "os.path",
    ]


def test_each_text_has_its_own_language_and_function_words():
    tokens = tokenise(
        ["die Schule ist nicht weit von der Stadt", "the die is cast in the mould", "ኢትዮጵያ ሀገር"]
    )
    languages, word_kinds = read_languages(tokens)
    assert [LANGUAGES[each] for each in languages] == ["de", "en", "und"]
    assert list(word_kinds[tokens.keys == tokens.keys[0]]) == [FUNCTION_WORD, CONTENT_WORD]


def test_a_title_without_function_words_takes_the_language_of_the_rest():
    tokens = tokenise(["Geschichte der Stadt und des Landes"] * 3 + ["Lineare Algebra"])
    assert LANGUAGES[read_languages(tokens)[0][-1]] == "de"


@pytest.mark.parametrize("seed", range(20))
def test_any_text_gives_ordered_words_inside_their_own_texts(seed):
    dice = random.Random(seed)
    texts = [
        "".join(dice.choices("aZß9 -.'+#\0\n猫のก\u0e48\u0301🐆\ud800İ", k=dice.randrange(30)))
        for _ in range(9)
    ]
    tokens = tokenise(texts)
    assert (tokens.starts < tokens.ends).all()
    assert (tokens.ends[:-1] <= tokens.starts[1:]).all()
    owners = [tokens.text.count("\0", 0, end) for end in tokens.ends]
    assert owners == list(np.arange(9).repeat(np.diff(tokens.bounds)))
    assert len(character_grams(tokens, np.ones(len(owners)), 5)[0]) <= len(tokens.text)


def test_numbers_and_model_names_tell_no_language():
    assert not read_languages(tokenise(["Kettle 2 x 5", "Pump B 7 K", "Lamp 3"]))[0].any()


@pytest.mark.parametrize(
    "forms", ["exception exceptions", "process processes", "policy policies", "Prozess Prozessen"]
)
def test_a_plural_has_the_root_of_a_singular_with_a_long_ending(forms):
    assert len(set(tokenise([forms]).roots)) == 1


@pytest.mark.parametrize(
    ("code", "titles"),
    [
        ("en", ["Dark Chocolate Bar", "Hot Cocoa Mix", "Protein Bar", "Chocolate Ice Cream", "Granola Bar"]),
        ("de", ["Vollmilch Schokolade 100 g", "Erdbeeren Joghurt", "Frische Butter", "Käse Aufschnitt"]),
        ("fr", ["Chocolat noir 100 g", "Yaourt fraise", "Beurre doux", "Fromage râpé"]),
    ],
)
def test_titles_without_function_words_show_their_language(code, titles):
    assert {LANGUAGES[each] for each in read_languages(tokenise(titles))[0]} == {code}


def test_a_title_in_another_language_than_its_text_has_its_own_function_words():
    text = "This is the story of the war, and of those who were in it with their sons."
    tokens = tokenise(["Zur Haftung und von der Schuld im Recht", text, "Civil War", text] * 3)
    languages, word_kinds = read_languages(tokens, 2)
    meaningful = {tokens.spelling(at, at) for at, kind in enumerate(word_kinds) if kind != FUNCTION_WORD}
    assert set(languages) == {LANGUAGES.index("en")}
    assert meaningful == {"Haftung", "Schuld", "Recht", "Civil", "War", "story", "war", "sons"}
