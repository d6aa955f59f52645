import json
import random

import msgspec

from dcproxy.wire.mending import mended
from dcproxy.wire.splice import items, value_at

SOUND = [b'"plain"', rb'"\ud83d\ude00"', rb'"\\ud800"', b'"1e999 NaN"', '"é"'.encode(), b"-1.5e10", b"null"]
ODD = [rb'"\ud800"', rb'"a\uDC00\ud83d"', b'"\xc3"', b'"a\tb"', b"1e999", b"-Infinity", b"NaN", b"9" * 400]


def test_mending_keeps_every_position_and_every_sound_value():
    chance = random.Random(0)
    for _ in range(200):
        values = chance.choices(SOUND + ODD, k=5)
        data = b'{"a": [%b]}' % b", ".join(values)
        assert len(mended(data)) == len(data)
        for written, read in zip(values, msgspec.json.decode(mended(data))["a"], strict=True):
            assert written in ODD or read == json.loads(written)
        assert items(value_at(data, ("a",))) == values
