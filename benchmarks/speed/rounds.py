"""Measures contestants in turns, so that a machine's drift reaches all of them."""

from time import perf_counter

import msgspec


def take_turns(contestants, rounds):
    """Each contestant, a function, gives a list of samples in a round. The order turns round each time."""
    samples = {name: [] for name in contestants}
    for number in range(rounds):
        for name in reversed(contestants) if number % 2 else contestants:
            samples[name] += contestants[name]()
    return samples


def classify_all(engine, searches, passes=1):
    """The milliseconds from each search to its answer as JSON."""
    times = []
    for search in searches * passes:
        start = perf_counter()
        msgspec.json.encode(engine.classify(search))
        times.append((perf_counter() - start) * 1000)
    return times
