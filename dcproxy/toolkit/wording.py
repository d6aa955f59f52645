"""For groupers and namers: a search's hits word by word, in any script."""

from dcproxy.kernels.compiler import Bytes, Hashes
from dcproxy.text.languages import COMMON_WORD, FUNCTION_WORD, LANGUAGES
from dcproxy.text.likeness import read_likeness
from dcproxy.text.tokens import CAPITAL, GLUED, NUMBER, OPENS, UNSPACED, tokenise
from dcproxy.text.vague import vague_roots
from dcproxy.text.wording import Wording, read_wording

__all__ = [
    "CAPITAL",
    "COMMON_WORD",
    "FUNCTION_WORD",
    "GLUED",
    "LANGUAGES",
    "NUMBER",
    "OPENS",
    "UNSPACED",
    "Bytes",
    "Hashes",
    "Wording",
    "read_likeness",
    "read_wording",
    "tokenise",
    "vague_roots",
]
