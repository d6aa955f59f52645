import random
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from dcproxy.cache import memory as module
from dcproxy.cache.memory import ENTRY_BYTES, Memory

SLOT = ENTRY_BYTES + 101


def held(memory, keys=b"abcdef"):
    return bytes(key for key in keys if memory.get(bytes([key])) is not None)


def fill(memory, keys, lifetime=60):
    for key in keys:
        memory.put(bytes([key]), "value", 100, lifetime)


def test_a_used_entry_gets_a_second_chance():
    memory = Memory(3 * SLOT)
    fill(memory, b"abc")
    memory.get(b"a")
    fill(memory, b"d")
    assert held(memory) == b"acd"


def test_but_no_third():
    memory = Memory(3 * SLOT)
    fill(memory, b"abc")
    memory.get(b"a")
    fill(memory, b"def")
    assert held(memory) == b"def"


def test_a_value_that_cannot_fit_evicts_nothing():
    memory = Memory(3 * SLOT)
    fill(memory, b"ab")
    memory.put(b"c", "huge", 3 * SLOT, 60)
    assert held(memory) == b"ab"


def test_entries_expire_and_free_their_room(monkeypatch):
    memory = Memory(10 * SLOT)
    monkeypatch.setattr(module, "monotonic", lambda: 0)
    fill(memory, b"ab", lifetime=5)
    assert held(memory) == b"ab"
    monkeypatch.setattr(module, "monotonic", lambda: 5)
    assert held(memory) == b""
    fill(memory, b"c")
    assert memory.size == SLOT


def test_tiny_values_stay_within_the_bound_in_real_bytes():
    tracemalloc.start()
    memory = Memory(500_000)
    for number in range(20_000):
        memory.put(b"key %d" % number, b"%d" % number, 5, 60)
    used, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 250_000 < used <= 500_000


@pytest.fixture
def _eager_thread_switches():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


@pytest.mark.usefixtures("_eager_thread_switches")
def test_threads_keep_the_bound_and_the_accounts():
    memory, keys = Memory(20_000), [b"%d" % number for number in range(100)]

    def work(seed):
        generator = random.Random(seed)
        for key in generator.choices(keys, k=3000):
            assert memory.get(key) in (None, key)
            memory.put(key, key, generator.randrange(3000), 60)
            assert 0 <= memory.size <= 20_000

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    for key in keys:
        memory.discard(key)
    assert memory.size == 0
