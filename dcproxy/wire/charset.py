"""Turns a web page's bytes into text."""

from email.message import Message

import chardet


def decoded(body: bytes, content_type: str) -> str:
    header = Message()
    header["Content-Type"] = content_type
    try:
        return body.decode(header.get_content_charset(""), errors="replace")
    except (LookupError, ValueError):  # The header names no charset, or none that exists.
        return body.decode(chardet.detect(body)["encoding"] or "utf-8", errors="replace")
