import json
import random

import pytest

from dcproxy.wire.splice import add_member, items, replace, take_member, value_at


def random_value(chance, depth):
    if depth == 0:
        return chance.choice([1, 2**70, -1.5e-7, None, True, "", '"}\\', "é, ]"])
    inner = [random_value(chance, chance.randrange(depth)) for _ in range(chance.randrange(4))]
    return inner if chance.random() < 0.4 else dict(zip(["1", 'a":', "é\\"], inner, strict=False))


def places(value, place=()):
    yield place, value
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(inner, (*place, step))


def test_every_place_of_random_json_is_found_and_edited_alone():
    chance = random.Random(7)
    for _ in range(200):
        value = random_value(chance, 4)
        layout = chance.choice([{"indent": 2}, {"separators": (" , ", " : ")}, {"separators": (",", ":")}])
        data = f" {json.dumps(value, ensure_ascii=chance.random() < 0.5, **layout)}\n".encode()
        for place, inner in places(value):
            old = value_at(data, place)
            assert json.loads(old) == inner
            assert replace(data, place, b"<>").replace(b"<>", old) == data
            if isinstance(inner, dict):
                added = add_member(data, "new", b"7", place)
                assert json.loads(value_at(added, place)) == {**inner, "new": 7}
                assert added.replace(b',"new":7', b"").replace(b'"new":7', b"") == data
                assert take_member(add_member(old, "new", old), "new")[1] == old.strip()
                for name in ["1", 'a":', "é\\"]:
                    rest, taken = take_member(old, name)
                    assert json.loads(rest) == {key: each for key, each in inner.items() if key != name}
                    assert taken == value_at(old, (name,))
            elif isinstance(inner, list):
                assert [json.loads(item) for item in items(old)] == inner


def test_missing_places_and_bad_json():
    assert value_at(b'{"a":[1]}', ("a", 1)) is None
    assert replace(b'{"a":1}', ("a", "b"), b"2") == b'{"a":1}'
    with pytest.raises(ValueError, match="object"):
        add_member(b"[]", "a", b"1")
    with pytest.raises(ValueError, match="repeats"):
        value_at(b'{"a":1,"a":2}', ("a",))
