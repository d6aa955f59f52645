import random
from urllib.parse import parse_qsl

from dcproxy.wire.parameters import parameter_pairs


def test_pairs_are_those_of_the_standard_library():
    generator = random.Random(0)
    pieces = ["a", "é", "=", "&", "+", ";", "%", "%2B", "%26", "%3d", "%C3%A9", "%ff"]
    for _ in range(3000):
        query = "".join(generator.choices(pieces, k=generator.randrange(9)))
        assert parameter_pairs(query) == parse_qsl(query, keep_blank_values=True)
