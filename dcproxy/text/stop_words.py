"""The words of a language that say nothing about a topic."""

from collections.abc import Callable

import tantivy

from dcproxy.config.words import WordSettings

_ENGLISH = """
a about above after again all also am an and any are as at be because been before being below between both
but by can could did do does doing down during each few for from further had has have having he her here hers
him his how i if in into is it its itself just ll may me might more most must my no nor not now of off on once
only or other our out over own re s same she should so some such t than that the their them then there these
they this those through to too under until up ve very was we were what when where which while who whom why
will with would you your
"""
_LISTED_BY_TANTIVY = (
    "danish dutch finnish french german hungarian italian norwegian portuguese russian spanish swedish"
)


def stop_word_test(settings: WordSettings) -> Callable[[str], bool]:
    """Tells whether a lower-case word is left out."""
    if not isinstance(settings.stop_words, bool):
        return frozenset(word.lower() for word in settings.stop_words).__contains__
    if settings.stop_words and settings.language == "english":
        return frozenset(_ENGLISH.split()).__contains__
    if settings.stop_words and settings.language in _LISTED_BY_TANTIVY.split():
        builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
        analyzer = builder.filter(tantivy.Filter.stopword(settings.language)).build()
        return lambda word: not analyzer.analyze(word)
    return lambda word: False
