"""A few lines of a section, around the words that a query found in it."""

import re
from collections import Counter

from sitefold.searching import words
from sitefold.searching.query import keywords_of
from sitefold.store.search import with_same_stems

_MARKUP = re.compile(
    r"(?m)\A(?:#{1,6} .*\s*)+(?=\S)|^[ >]*+(?:#{1,6} |[-*] |```.*|[-:| ]{3,}$)?|(?<!\w)!?\[(?=[^\[\]\n]*+\]\(http)"
)
_EMPHASIS = re.compile(r"`+|(?<![^\s(`])\*++(?=\S)|(?<=[^\s(])\*++(?!\w)")
_PIECE = re.compile(r"([\s!-/:-@\[-`{-~\u2010-\u2027\u3001-\u3003\uff01-\uff0f]+)")
_LEAD = 40  # characters before the first hit


def passage_of(markdown: str, query: str, length: int) -> list[tuple[str, bool]]:
    """Pieces of plain text on one line, each with whether it is a hit."""
    text = " ".join(_EMPHASIS.sub("", words.visible_text(_MARKUP.sub("", markdown), link_end="")).split())
    pieces = _marked(text, query)
    start = _best_start(pieces, length)
    shown = [("… ", False)] if start else []
    for piece, is_hit in pieces[start:]:
        if len(piece) > length:
            return [*shown, (piece[:length] if not piece.isascii() or not shown[1:] else "", is_hit), ("…", False)]
        shown.append((piece, is_hit))
        length -= len(piece)
    return shown


def _marked(text: str, query: str) -> list[tuple[str, bool]]:
    keywords = keywords_of(query)
    pieces = [piece for piece in _PIECE.split(text) if piece]
    if not text.isascii():
        unspaced = [re.escape(word) for word in keywords if words.unspaced_run().match(word)]
        splitter = re.compile(f"({'|'.join([*unspaced, words.unspaced_run().pattern.removesuffix('+')])})")
        pieces = [part for piece in pieces for part in splitter.split(piece) if part]
    hits = with_same_stems({f"{words.folded(piece)} {words.humps(piece)}" for piece in pieces}, keywords)
    symbols = words.operators_in(query)
    return [
        (piece, f"{words.folded(piece)} {words.humps(piece)}" in hits or piece.strip() in symbols) for piece in pieces
    ]


def _best_start(pieces: list[tuple[str, bool]], length: int) -> int:
    """Shortly before the first stretch that has the most different hits."""
    offsets = [0]
    for piece, _ in pieces:
        offsets.append(offsets[-1] + len(piece))
    hits = [place for place, (_, is_hit) in enumerate(pieces) if is_hit]
    within = Counter[str]()
    best = most = first = 0
    for place in hits:
        within[pieces[place][0].lower()] += 1
        while offsets[place + 1] - offsets[hits[first]] > length - _LEAD and hits[first] < place:
            within -= Counter([pieces[hits[first]][0].lower()])
            first += 1
        if len(within) > most:
            best, most = hits[first], len(within)
    start = best
    while start and offsets[best] - offsets[start - 1] <= _LEAD:
        start -= 1
    return start + (0 < start < best and bool(_PIECE.match(pieces[start][0])))
