"""Recognises Solr, and finds a collection with its id and text fields."""

from typing import Any
from urllib.parse import quote

from dcproxy.wire.fields import USUAL, guess_fields, texts
from dcproxy_plugins.searches.probing import Fetch, probe


async def detect_solr(fetch: Fetch) -> dict[str, Any] | None:
    for context in ("/solr", ""):
        if cores := await probe(fetch, f"{context}/admin/cores?indexInfo=false&wt=json", "status"):
            collections = await probe(
                fetch, f"{context}/admin/collections?action=LIST&wt=json", "collections"
            )
            names = sorted(name for name in collections or cores[0] if not name.startswith("."))
            return ({} if context else {"context": ""}) | await _first_with_documents(fetch, context, names)
    return None


async def _first_with_documents(fetch: Fetch, context: str, names: list[str]) -> dict[str, Any]:
    for name in names:
        root = f"{context}/{quote(name)}"
        if documents := await probe(fetch, f"{root}/select?q=*:*&fl=*&rows=20&wt=json", "response.docs"):
            keys = await probe(fetch, f"{root}/schema/uniquekey?wt=json", "uniqueKey")
            found = {"index": name, "id": keys[0] if keys else None, "fields": _text_fields(documents)}
            return {option: value for option, value in found.items() if value}
    return {"index": names[0]} if names else {}


def _text_fields(documents: list[Any]) -> dict[str, str]:
    """The usual fields, also under a dynamic field's suffix, as in `title_txt_en`; or else the wordiest."""
    present = sorted(
        {name for name, _ in texts(documents)}, key=lambda name: (name.endswith(("_s", "_str")), name)
    )
    fields = {}
    for role, usual in USUAL:
        if matches := [name for stem in usual for name in present if name.partition("_")[0] == stem]:
            fields[role] = matches[0]
    others = [
        {name: value for name, value in each.items() if name not in fields.values()} for each in documents
    ]
    missing = [role for role in ("snippet", "title") if role not in fields]
    return fields | dict(zip(missing, guess_fields(others).values(), strict=False))
