"""Directories in other languages need no setting. The texts are model-written."""

import pytest

from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.directory import Category, Listing
from tests.directories import LISTINGS, make_model

# A listing about food, one about cars, and then a hit about each.
TEXTS = {
    "german": [
        "Die Brote und die Kuchen aus der Bäckerei",
        "Wir reparieren die Motoren von den Fahrzeugen",
        "Brot",
        "Motor",
    ],
    "french": [
        "Les gâteaux et les pains de la boulangerie",
        "Nous réparons les moteurs des voitures",
        "Gâteau",
        "Voiture",
    ],
    "russian": [
        "Свежие булки и пироги из нашей пекарни",
        "Мы чиним двигатели и шины для машин",
        "Булка",
        "Двигатель",
    ],
    "hindi": ["यह रोटी और मिठाई की दुकान है", "हम गाड़ी के इंजन की मरम्मत करते हैं", "ताज़ा मिठाई", "पुरानी गाड़ी"],
    "chinese": ["我们的面包和蛋糕都是新鲜的", "我们修理汽车的发动机和轮胎", "巧克力蛋糕食谱", "二手汽车价格"],
    "japanese": [
        "この店のパンとケーキはおいしいです",
        "自動車のエンジンを修理しています",
        "チョコレートケーキ",
        "中古自動車販売",
    ],
    "korean": [
        "신선한 빵과 케이크를 판매합니다",
        "자동차의 엔진을 수리합니다",
        "케이크가 맛있다",
        "자동차는 빠르다",
    ],
    "thai": ["ร้านนี้ขายขนมปังและเค้กที่อร่อย", "เราซ่อมเครื่องยนต์ของรถและยาง", "สูตรขนมปังง่าย", "อะไหล่เครื่องยนต์"],
}
FOOD, CARS = ("1",), ("2",)


def listings(language, times=3):
    return [Listing(path, text) for path, text in zip([FOOD, CARS], TEXTS[language], strict=False)] * times


@pytest.mark.parametrize("language", TEXTS)
def test_the_language_is_worked_out_and_its_hits_are_placed(tmp_path, language):
    model = make_model(tmp_path / "model", listings(language))
    assert model.word_settings.language == language
    search = Search("", [Hit(title, title) for title in TEXTS[language][2:]])
    assert [hit.path for hit in Engine(model, MethodSettings(), Registry()).place(search)] == [FOOD, CARS]


@pytest.mark.parametrize(
    ("records", "given", "found"),
    [
        (LISTINGS, "auto", "english"),
        (LISTINGS + listings("german", 500), "auto", "english,german"),
        ([Category(("Обувь",)), Category(("Посуда",))], "auto", "russian"),
        ([Category(("123",))], "auto", "english"),
        (listings("german"), "dutch", "dutch"),
    ],
)
def test_the_languages_that_a_model_records(tmp_path, records, given, found):
    assert (
        make_model(tmp_path / "model", records, train=False, language=given).word_settings.language == found
    )
