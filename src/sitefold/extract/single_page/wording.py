"""Describe a block by the words that it opens with, and by what it shares with the page's title and description."""

from sitefold.extract.single_page.columns import magnitudes, offsets, picked, running_totals, shares, span_totals
from sitefold.extract.single_page.page import MAX_STATED, SegmentedPage
from sitefold.extract.single_page.segments import words_in

Cues = dict[str, int]  # words that announce clutter, such as "subscribe": from 1, a hint, to 64, a sure sign

_STRONG_CUE = 24
_SHORT_WORD = 3
_QUOTED = 40  # so many letters in common are no accident


def wording_features(page: SegmentedPage, cues: Cues) -> dict[str, bytes]:
    return _cues(page, cues) | _punctuation(page) | _overlap(page)


def has_cue(words: list[str], cues: Cues) -> bool:
    """One that is strong enough to go by without the model."""
    return any(cues.get(word, 0) >= _STRONG_CUE for word in words)


def _cues(page: SegmentedPage, cues: Cues) -> dict[str, bytes]:
    """No word counts in a block's favour, so a language that the model does not know is at no disadvantage."""
    strongest, density = bytearray(len(page.blocks)), bytearray(len(page.blocks))
    for index, words in enumerate(page.openings):
        if found := [*filter(None, map(cues.get, words))]:
            strongest[index], density[index] = max(found), sum(found) // len(words)
    spans, sections = page.sections
    return {
        "cue": bytes(strongest),
        "cue_density": bytes(density),
        "heading_cue": picked(picked(density, [start for start, _ in spans]), sections),
    }


def _punctuation(page: SegmentedPage) -> dict[str, bytes]:
    texts = page.texts
    prices = running_totals(["$" in text or "€" in text or "£" in text for text in texts])
    spans, levels = page.groups
    return {
        "capital": bytes([text[0].isalpha() + (text[0].isalpha() and not text[0].islower()) for text in texts]),
        "separators": bytes(["|" in text or "/" in text or "·" in text or "•" in text for text in texts]),
        "commas": magnitudes([text.count(",") for text in texts]),
        "group_prices": picked(magnitudes(span_totals(prices, spans)), levels[1]),
        "page_prices": magnitudes(prices[-1:]) * len(texts),
    }


def _overlap(page: SegmentedPage) -> dict[str, bytes]:
    texts, site = page.texts, page.facts.meta("og:site_name")
    description = page.facts.meta("og:description", "description")[:MAX_STATED]
    opening = description[:_QUOTED]
    count = len(texts)
    is_summary = bytes(count)
    if len(opening) == _QUOTED:
        is_summary = bytes(
            [len(text) > _QUOTED and (text[:_QUOTED] in description or opening in text) for text in texts]
        )
    summary = is_summary.find(1)
    return {
        "title_words": _shared_words(page, page.title),
        "description_words": _shared_words(page, description),
        "is_summary": is_summary,
        "blocks_from_summary": offsets(range(-summary, count - summary)) if summary >= 0 else bytes(count),
        "names_site": bytes([site in text for text in texts]) if site else bytes(count),
    }


def _shared_words(page: SegmentedPage, text: str) -> bytes:
    wanted = {word for word in words_in(text) if len(word) > _SHORT_WORD}
    return shares(map(len, map(wanted.intersection, page.openings)), len(wanted))
