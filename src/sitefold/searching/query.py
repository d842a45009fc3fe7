"""From any text to the terms that a search asks for. No character of the text is syntax."""

import re
from collections.abc import Collection
from itertools import dropwhile, pairwise
from typing import NamedTuple

from sitefold.searching import words

_MAX_LENGTH = 2000  # characters; the rest of a query is ignored
_MAX_WORDS = 40
_IN_A_ROW = 0.15  # weights, beside 1 for a word
_NEAR = 0.2
_HUMP = 0.3
_EXACT = 0.5
_WHOLE = 2
# A manual seldom says "how" or "I", so BM25 would take them for the most telling words of a question.
_FUNCTION_WORDS = frozenset(
    """a about am an and are as at be by can could do does for from has have how i if in into is it its me my of on or
    should so that the their them there these they this to was we what when where which who why will with would you
    your""".split()  # noqa: SIM905
)


class Term(NamedTuple):
    phrases: list[str]  # several must stand near each other
    weight: float
    is_keyword: bool = False


def keywords_of(query: str) -> list[str]:
    """Function words count only if there are no others."""
    found = _words_of(query)
    return [word for word in found if word not in _FUNCTION_WORDS] or found


def terms_of(query: str) -> list[Term]:
    query = query[:_MAX_LENGTH]
    keywords = keywords_of(query)
    names = words.names_in(query)[:_MAX_WORDS]
    terms = [Term([words.spaced(word)], 1, is_keyword=True) for word in keywords]
    terms += (Term([words.exact(symbol)], 1, is_keyword=True) for symbol in words.operators_in(query)[:_MAX_WORDS])
    terms += (Term([form], 1) for name in names for form in words.whole_forms(name))
    terms += (Term([parts], _HUMP) for name in names if (parts := words.humps(name)))
    if len(keywords) == 1:  # as in the index of a book, where "EXCEPT" does not mean "exception"
        terms.append(Term([words.exact(keywords[0])], _EXACT))
    terms += (
        Term([words.spaced(" ".join(pair))], _IN_A_ROW)
        for pair in pairwise(_words_of(query))
        if not set(pair).isdisjoint(keywords)
    )
    terms += (  # Persian writes the parts of a word with a space, a half space or nothing between them
        Term(["".join(pair)], 1)
        for pair in pairwise(_words_of(query))
        if not "".join(pair).isascii() and all(re.match(words.ARABIC_LETTER, word) for word in pair)
    )
    if phrase := whole_phrase(query):
        terms.append(Term([phrase], _WHOLE))
    terms += (Term([*map(words.spaced, pair)], _NEAR) for pair in pairwise(keywords) if pair[0] != pair[1])
    return list({tuple(term.phrases): term for term in reversed(terms)}.values())


def whole_phrase(query: str) -> str | None:
    """To look for a query as it stands. None for up to three words, which are sooner a name than a sentence."""
    found = words.words_in(query[:_MAX_LENGTH])[:_MAX_WORDS]
    # Where a script has no spaces, a word has about two characters.
    length = sum(len(word) / 2 if not word.isascii() and words.unspaced_run().match(word) else 1 for word in found)
    return words.spaced(" ".join(found)) if length > 3 else None


def is_question(query: str) -> bool:
    first = query.lower().split()[:1]
    return bool(whole_phrase(query)) and (query.rstrip().endswith(("?", "？", "؟")) or first[0] in _FUNCTION_WORDS)


def gist_of(query: str, names: Collection[str] = ()) -> str:
    """For a model: without "how do I", which draws it to lists of questions, and without these names of the site."""
    kept = (word for word in query[:_MAX_LENGTH].split() if not (names and {*words.words_in(word)} <= {*names}))
    gist = list(dropwhile(lambda word: word.lower() in _FUNCTION_WORDS, kept))
    if names and gist[1:] and gist[-1].lower() in _FUNCTION_WORDS:  # as is left of "in Python"
        gist.pop()
    return " ".join(gist).rstrip("?") or query


def _words_of(query: str) -> list[str]:
    """Where a script has no spaces, any two characters in a row may be a word."""
    found: list[str] = []
    for word in words.words_in(words.without_readings(query[:_MAX_LENGTH])):
        is_unspaced = len(word) > 2 and not word.isascii() and words.unspaced_run().match(word)
        found += map("".join, pairwise(word)) if is_unspaced else [word]
    return found[:_MAX_WORDS]
