import random

from dcproxy.building.learning.sample import draw_sample
from dcproxy.console.progress import quiet
from dcproxy.contracts.directory import Listing

DOCUMENTS = [Listing((), str(number)) for number in range(5000)]


def numbers(documents, size=500):
    return [int(hit.title) for hit in draw_sample(documents, size, quiet).hits]


def test_the_sample_is_even_over_a_sorted_index():
    drawn = numbers(DOCUMENTS)
    assert len(set(drawn)) == 500
    assert all(70 < sum(each // 1000 == fifth for each in drawn) < 130 for fifth in range(5))


def test_order_and_copies_do_not_matter():
    assert numbers(random.Random(0).sample(DOCUMENTS * 2, 10_000)) == numbers(DOCUMENTS)


def test_a_grown_index_gives_much_the_same_sample():
    assert len(set(numbers(DOCUMENTS[:4500])) & set(numbers(DOCUMENTS))) > 420
