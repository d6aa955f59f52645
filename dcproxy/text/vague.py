"""The words that fit any subject, such as "introduction", and so cannot name a topic alone."""

from functools import cache
from importlib.resources import files

import numpy as np

from dcproxy.contracts.given import Keys
from dcproxy.text.tokens import tokenise


@cache
def vague_roots() -> dict[str, Keys]:
    """Ascending, by the language's code. Under `web` is what sites call themselves."""
    lines = files(__package__).joinpath("vague.txt").read_text("utf-8").splitlines()
    pairs = (line.split(" ", 1) for line in lines if not line.startswith("#"))
    return {code: np.sort(tokenise([words], cut=False).roots) for code, words in pairs}
