import asyncio
import threading

import pytest

from dcproxy.contracts.search import Skip
from dcproxy.proxy.outcome import Failure
from dcproxy.proxy.threads import MAX_STUCK, Threads


async def test_threads_that_hang_are_bounded_and_come_back():
    threads, over = Threads(1, patience=0.01), threading.Event()
    before = threading.active_count()
    for _ in range(MAX_STUCK + 5):
        with pytest.raises(Failure):
            await threads.run(over.wait)
    assert threading.active_count() - before <= MAX_STUCK + 1
    over.set()
    async with asyncio.timeout(30):
        while await asyncio.gather(threads.run(abs, -1), return_exceptions=True) != [1]:
            await asyncio.sleep(0.01)
    threads.close()


async def test_a_long_wait_for_a_turn_marks_the_threads_as_behind():
    threads, over = Threads(1, patience=4), threading.Event()
    jobs = asyncio.gather(threads.run(over.wait), threads.run(over.wait))
    assert not threads.behind
    await asyncio.sleep(0)
    await asyncio.sleep(1.1)
    assert threads.behind
    over.set()
    assert (await jobs, threads.behind) == ([True, True], False)
    threads.close()


async def test_a_job_that_gets_no_turn_is_shed():
    threads, over = Threads(1, patience=0.05), threading.Event()
    endings = await asyncio.gather(*(threads.run(over.wait) for _ in range(4)), return_exceptions=True)
    over.set()
    threads.close()
    assert (type(endings[0]), type(endings[-1])) == (Failure, Skip)


async def test_a_job_whose_caller_has_gone_frees_its_turn_and_ends_quietly():
    threads, begun, over, faults = Threads(1, patience=30), threading.Event(), threading.Event(), []
    asyncio.get_running_loop().set_exception_handler(lambda _, fault: faults.append(fault))
    caller = asyncio.create_task(threads.run(lambda: begun.set() or over.wait()))
    await asyncio.to_thread(begun.wait)
    caller.cancel()
    assert await threads.run(abs, -1) == 1
    over.set()
    await asyncio.sleep(0.05)
    threads.close()
    assert (caller.cancelled(), faults) == (True, [])
