"""The short texts that stand for a section in a search by meaning: how it begins, and how each of its definitions does.

The time to embed grows with the text, and what a section is about is nearly always said first. A change to what this
module returns needs a new `_FORMAT` in meaning.py.
"""

import re

from sitefold.searching.words import LINK_LINE, visible_text
from sitefold.store.search import Chunk

_BEGINNING = 260  # characters, with the title and heading
_DEFINITION = 150
_LEAST_WORDS = 4  # of a definition; "New in 3.2" says nothing

_CODE = re.compile(r"(?ms)^[ \t>]*+(?:[-+*] )?(`{3,}+|~{3,}+)(?!text$).*?(?:^[ \t>]*+\1|\Z)")
_NO_TEXT = re.compile(r"(?m)^(?:#{1,6} .*+|`{3,}+.*+|[-:|> ]++|[ >]*+\|.*+\n[ >]*+\|[-:| ]++)$")
_NUMBERING = re.compile(r"^(?:\w++ )?(?:[A-Z]|\d++)(?:\.\d++)*+\.\s")
# A list item that has only a term on its first line, or a table row that begins with one.
_DEFINES = re.compile(
    r"""(?mx) ^[ >]*+ (?: [-*][ ] (?P<term>(?:\*\w++\*[ ])?[*\[]*+[`*].{0,300}+) \n\n[ ]++ (?![-*>|][ ]) (?P<text>.++)
                        | \|[ ] (?P<row>[*\[]*+[`*].++) )"""
)
_ARGUMENTS = re.compile(r" ?\((?:[^()]|\([^()]*+\))*+\)(?: ?(?:→|->) ?`[^`]*+`)?")
_MARKS = re.compile(r"[`*|\[\]]++|^[ >]*+(?:- )?", re.MULTILINE)


def summaries_of(chunk: Chunk) -> list[str]:
    """None for a section that is only links, since those name what other pages are about."""
    markdown = _NO_TEXT.sub("", _CODE.sub("", chunk.markdown))
    links = LINK_LINE.findall(markdown) if "](http" in markdown else []
    prose = visible_text(LINK_LINE.sub("", markdown) if links else markdown).strip()
    if chunk.headings and len(visible_text("".join(links))) > 3 * len(prose):
        return []
    names = dict.fromkeys(_NUMBERING.sub("", name) for name in [chunk.title, *chunk.headings[-1:]])
    text = prose[: 4 * _BEGINNING] or ("" if links else chunk.markdown[:_BEGINNING])
    summaries = [_shortened(f"{': '.join(names)}. {_plain(text)}", _BEGINNING)]
    for found in _DEFINES.finditer(prose):
        text = _plain(found["row"]) if found["row"] else f"{_plain(found['term'])}: {_plain(found['text'])}"
        if text.count(" ") > _LEAST_WORDS:
            summaries.append(_shortened(text, _DEFINITION))
    return summaries


def _plain(markdown: str) -> str:
    return " ".join(_MARKS.sub("", _ARGUMENTS.sub("", markdown[:1500])).split())


def _shortened(text: str, length: int) -> str:
    """At the end of a sentence, or else of a word."""
    if len(text) <= length:
        return text
    ends = (text.rfind(mark, length * 2 // 3, length) for mark in (". ", " "))
    return text[: next((end + 1 for end in ends if end > 0), length)].strip()
