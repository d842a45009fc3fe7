"""The words of a text, as the index and a query both spell them. SQLite then splits at punctuation, and stems.

A change to what this module returns needs a new `_FORMAT` in store/search_file.py.
"""

import re
import unicodedata
from functools import cache, lru_cache

_WORD = re.compile(r"[^\x00-/:-@\[-`{-\x7f]+")
_DESTINATION = re.compile(r"\]\((?:https?|mailto):(?:\\.|[^()\\\n]|\([^()\n]*+\)){0,4000}+\)")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
# The look-ahead passes over plain words, which are most.
_NAME = re.compile(r"\b(?![A-Za-z][a-z]*+(?![\w+#]|[.:]+\w))\w++(?:(?:\.|::)\w++)*+(?:\+\+|#(?!\w))?")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_OPERATOR = re.compile(r"(?<!\S)[!#-&*+\-/:<-@^|~]{1,4}(?!\S)")
_CODE_SPAN = re.compile(r"`([^`\n]{1,200}+)`")
_MAX_NAME = 100
_EXACT = "\ue000"  # a letter to SQLite; no stemmer shortens a word that ends in it
# Soft hyphens, joiners, variation selectors, and the vowel marks that Hebrew and Arabic mostly leave out.
_OPTIONAL = "[\xad\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u0652\u200c\u200d\u2060\ufe00-\ufe0f]"
# SQLite takes the accents off Latin letters only, and not the strokes. People leave these out as often.
_PLAIN = {
    **dict(zip("łøđðħı", "loddhi", strict=True), œ="oe", æ="ae"),
    **{letter: unicodedata.normalize("NFD", letter)[0] for letter in "άέήίόύώϊϋё\u0622\u0623\u0625"},
}
_MARKED = f"[{''.join(_PLAIN)}]"


@cache
def unspaced_run() -> re.Pattern[str]:
    """Thai, Lao, Tibetan, Burmese, Khmer, Japanese, Chinese, and Korean, whose particles are joined to their words."""
    return re.compile(
        "[\u0e01-\u0eff\u0f40-\u0fbc\u1000-\u1049\u1780-\u17d3\u3005\u3041-\u30fa\u30fc"
        "\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af]+"
    )


def visible_text(markdown: str, link_end: str = "]") -> str:
    """Without the addresses of links, and without escapes. Other markup is punctuation, which no search sees."""
    return _ESCAPE.sub(r"\1", _DESTINATION.sub(link_end, markdown))


def folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = re.sub(_OPTIONAL, "", unicodedata.normalize("NFKC", text)).casefold()
    return re.sub(_MARKED, lambda letter: _PLAIN[letter[0]], text)


def words_in(text: str) -> list[str]:
    """Folded. A run of a script without spaces is one word."""
    text = folded(text)
    if not text.isascii():  # to a regular expression, the vowel signs of many scripts are no letters
        text = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text)
        text = unspaced_run().sub(r" \g<0> ", text)
    return _WORD.findall(text)


def spaced(text: str) -> str:
    """In a script without spaces, each character becomes a word, and a query asks for them in a row."""
    return text if text.isascii() else unspaced_run().sub(lambda run: f" {' '.join(run[0])} ", text)


def exact(word: str) -> str:
    """One word to SQLite, which only this very spelling matches."""
    return re.sub(r"[\W_]", lambda mark: f"{ord(mark[0]):x}", word.casefold()) + _EXACT


def names_in(text: str) -> list[str]:
    """Identifiers such as `pg_dump`, `os.path.join`, `getElementById` and `C++`."""
    text = text if text.isascii() else unspaced_run().sub(" ", text)
    return [name for name in _NAME.findall(text) if _is_compound(name) and len(name) <= _MAX_NAME]


def whole_forms(name: str) -> list[str]:
    """Of the name, and of each name between its dots."""
    return [exact(piece) for piece in dict.fromkeys([name, *re.split(r"\.|::", name)]) if _is_compound(piece)]


def humps(name: str) -> str:
    """`get element by id` for `getElementById`; nothing for a name that SQLite splits by itself."""
    parts, count = _HUMP.subn(" ", name)
    return parts.casefold() if count else ""


def operators_in(text: str) -> list[str]:
    """The symbols that stand alone, such as `->>`."""
    return _OPERATOR.findall(text)


def searchable(text: str, *, with_exact: bool = False) -> str:
    """A text as the index takes it: its words, then its identifiers whole and in parts, then its operators."""
    literals = operators_in(" ".join(_CODE_SPAN.findall(text))) + (words_in(text) if with_exact else [])
    return " ".join([spaced(folded(text)), *map(_forms, names_in(text)), *map(exact, literals)])


@lru_cache(20_000)
def _forms(name: str) -> str:
    return " ".join([*whole_forms(name), humps(name)])


def _is_compound(name: str) -> bool:
    return not (name.isalnum() and (name.islower() or name.istitle() or not _HUMP.search(name)))
