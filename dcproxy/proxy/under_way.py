"""Knows the requests under way by the names of their tasks, which end with the response's last byte.

That costs a request far less than a middleware which counts.
"""

import asyncio

_NAME = "dcproxy-request"


def mark_under_way() -> None:
    """Every handler that may wait calls this first, so that a drain waits for it."""
    if task := asyncio.current_task():
        task.set_name(_NAME)


def count_under_way() -> int:
    return sum(task.get_name() == _NAME for task in asyncio.all_tasks())
