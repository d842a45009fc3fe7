"""The words of a text, as the index and a query both spell them. SQLite then splits at punctuation, and stems.

A change to what this module returns needs a new `_FORMAT` in store/search.py.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

_WORD = re.compile(r"[^\x00-/:-@\[-`{-\x7f]+")
_DESTINATION = re.compile(r"\]\((?:https?|mailto):(?:\\.|[^()\\\n]|\([^()\n]*+\)){0,4000}+\)")
# A line that is only a link, as in a table of contents: it names a subject that another page treats.
LINK_LINE = re.compile(r"(?m)^[ >*\-\d.]*+\[(?>.{0,500}?\]\(http)[^ \n]*+(?<=\))$")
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
    # Arabic and Persian keyboards give different letters for yeh, kaf and heh, and different digits.
    **dict.fromkeys("\u064a\u0649", "\u06cc"),
    **dict.fromkeys("\u0629\u06c0\u06c1", "\u0647"),
    "\u0643": "\u06a9",
    **{chr(zero + digit): str(digit) for zero in (0x660, 0x6F0) for digit in range(10)},
}
_MARKED = f"[{''.join(_PLAIN)}]"
ARABIC_LETTER = "[\u0620-\u06d3]"
_HALF_SPACE = f"(?<={ARABIC_LETTER})\u200c"
# What parts a word in Markdown, though a reader sees one: emphasis or a link on a part of it, and the half space.
_JOINT = re.compile(r"[*~`\[\]\u200c](?<=[^\W_].)[*~`\[\]]*+(?=[^\W_])")
_WORD_START = re.compile(r"[^\W_]{1,40}\Z")
_REST_OF_WORD = re.compile(r"(?:[*~`\[\]\u200c]++[^\W_]++)++")
# Markdown has a ruby reading in brackets after its characters: in kana, bopomofo, hangul or pinyin.
_READING = (
    "(?<=[\u3005\u3400-\u9fff])[(\uff08]"
    "([\u3041-\u30ff\u3105-\u312f\uac00-\ud7a3\u02c7-\u02d9]{1,20}|[a-z\xe0-\u01dc]{1,12})[)\uff09]"
)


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
    text = unicodedata.normalize("NFKC", text)
    text = re.sub(_OPTIONAL, "", re.sub(_HALF_SPACE, " ", text) if "\u200c" in text else text).casefold()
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
    word = word.casefold().replace("_", "5f")
    return (word if word.isalnum() else re.sub(r"\W", lambda mark: f"{ord(mark[0]):x}", word)) + _EXACT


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


def without_readings(text: str) -> str:
    return text if text.isascii() or not unspaced_run().search(text) else re.sub(_READING, "", text)


def searchable(text: str, *, with_exact: bool = False) -> str:
    """A text as the index takes it: its words, their other spellings, its identifiers, and its operators."""
    if not text:
        return ""
    if text.isascii() and text.replace(" ", "").isalpha() and (text.islower() or text.istitle()):  # as most headings
        text = text.lower()
        return f"{text} {f'{_EXACT} '.join(text.split())}{_EXACT}" if with_exact else text
    literals = operators_in(" ".join(_CODE_SPAN.findall(text))) + (words_in(text) if with_exact else [])
    base = without_readings(text)
    readings = "".join(re.findall(_READING, text)) if base != text else ""
    # Most words are plain, and to pass over them here is several times quicker than in a pattern.
    unusual = " ".join([word for word in text.split() if not (word.isalpha() and word.islower())])
    spellings = " ".join([base, readings, *_joined_words(unusual)])
    return " ".join([spaced(folded(spellings)), *map(_forms, names_in(unusual)), *map(exact, literals)])


def _joined_words(text: str) -> Iterator[str]:
    """`Zeppelin` for `**Zepp**elin`. Its parts stay words too, for the sake of such as `*int*s`."""
    end = 0
    for joint in _JOINT.finditer(text):
        at = joint.start()
        if at >= end and (rest := _REST_OF_WORD.match(text, at)):
            start = _WORD_START.search(text, max(at - 40, 0), at)
            end = rest.end()
            if start and not unspaced_run().match(start[0][-1]):  # each of those characters is a word already
                yield start[0] + "".join(filter(str.isalnum, rest[0]))


@lru_cache(20_000)
def _forms(name: str) -> str:
    return " ".join([*whole_forms(name), humps(name)])


def _is_compound(name: str) -> bool:
    return not (name.isalnum() and (name.islower() or name.istitle() or not _HUMP.search(name)))
