"""SIGHUP has two meanings: an operator asks for a reload, or the terminal has gone."""

import os

_BEGAN_ON_TERMINAL = os.isatty(2)


def terminal_has_closed() -> bool:
    return _BEGAN_ON_TERMINAL and not os.isatty(2)
