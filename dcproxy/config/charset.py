"""The encoding of a user's file."""

import chardet

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1251", "cp932", "cp949", "gb18030"),
)
_CODE_PAGES = {
    **dict.fromkeys(("czech", "hungarian", "polish", "romanian", "serbian"), "cp1250"),
    **dict.fromkeys(("arabic", "persian"), "cp1256"),
    **dict.fromkeys(("estonian", "lithuanian"), "cp1257"),
    "greek": "cp1253",
    "turkish": "cp1254",
}
"""What Windows saves a language in, if not cp1252. A short file cannot tell one Latin page from another."""


def encoding_of(start: bytes, language: str = "english") -> str:
    """The encoding of the text that begins so. ASCII counts as UTF-8, since more may follow."""
    likely = [*_ENCODINGS, _CODE_PAGES.get(language, "cp1252")]
    found = chardet.detect(start, max_bytes=len(start) + 1, include_encodings=likely)["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found)
