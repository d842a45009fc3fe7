"""From any text to the terms that a search asks for. No character of the text is syntax."""

from itertools import pairwise

from sitefold.searching import words
from sitefold.store.search import Term

_MAX_LENGTH = 2000  # characters; the rest of a query is ignored
_MAX_WORDS = 40
_IN_A_ROW = 0.15  # weights, beside 1 for a word
_NEAR = 0.2
_HUMP = 0.3
_EXACT = 0.5
# A manual seldom says "how" or "I", so BM25 would take them for the most telling words of a question.
_FUNCTION_WORDS = frozenset(
    """a about am an and are as at be by can could do does for from has have how i if in into is it its me my of on or
    should so that the their them there these they this to was we what when where which who why will with would you
    your""".split()  # noqa: SIM905
)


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
    terms += (Term([*map(words.spaced, pair)], _NEAR) for pair in pairwise(keywords) if pair[0] != pair[1])
    return list({tuple(term.phrases): term for term in reversed(terms)}.values())


def _words_of(query: str) -> list[str]:
    """Where a script has no spaces, any two characters in a row may be a word."""
    found: list[str] = []
    for word in words.words_in(query[:_MAX_LENGTH]):
        is_unspaced = len(word) > 2 and not word.isascii() and words.unspaced_run().match(word)
        found += map("".join, pairwise(word)) if is_unspaced else [word]
    return found[:_MAX_WORDS]
