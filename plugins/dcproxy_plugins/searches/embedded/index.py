"""A tantivy index in memory."""

from collections.abc import Iterable
from typing import Any

import tantivy

_TITLE_WEIGHT = 2.0


class Index:
    """BM25 over title and snippet, with stems. A hit has all the query's words or, if none has, some."""

    def __init__(self, entries: Iterable[tuple[str, str, dict[str, Any]]], language: str) -> None:
        """`entries`: each document's title, snippet and values."""
        words = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.lowercase())
        self._words = (
            words.filter(tantivy.Filter.stemmer(language)).filter(tantivy.Filter.ascii_fold()).build()
        )
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("title", tokenizer_name="words")
        schema.add_text_field("snippet", tokenizer_name="words")
        schema.add_integer_field("number", stored=True)
        self._schema = schema.build()
        index = tantivy.Index(self._schema)
        index.register_tokenizer("words", self._words)
        index.config_reader(reload_policy="manual")
        self._documents: list[dict[str, Any]] = []
        writer = index.writer(num_threads=1)  # One thread keeps equal scores in the file's order.
        for title, snippet, values in entries:
            writer.add_document(tantivy.Document(title=title, snippet=snippet, number=len(self._documents)))
            self._documents.append(values)
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self._searcher = index.searcher()

    def search(self, query: str, offset: int, limit: int) -> tuple[int, list[dict[str, Any]]]:
        """How many documents match, and one page of them. An empty query matches all."""
        words = [self._word(word) for word in dict.fromkeys(self._words.analyze(query))]
        for occur in (tantivy.Occur.Must, tantivy.Occur.Should):
            every = tantivy.Query.boolean_query([(occur, word) for word in words])
            every = every if query.strip() else tantivy.Query.all_query()
            found: Any = self._searcher.search(every, limit=max(limit, 1), offset=offset)
            if found.count:
                break
        page = [self._documents[self._searcher.doc(address)["number"][0]] for _, address in found.hits]
        return found.count, page[:limit]

    def _word(self, word: str) -> tantivy.Query:
        title, snippet = (tantivy.Query.term_query(self._schema, name, word) for name in ("title", "snippet"))
        either = [tantivy.Query.boost_query(title, _TITLE_WEIGHT), snippet]
        return tantivy.Query.boolean_query([(tantivy.Occur.Should, each) for each in either])
