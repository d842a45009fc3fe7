"""Drop "Read also: ..." from an article. It has the markup of the paragraphs around it, so the model keeps it."""

import re

from sitefold.extract.single_page.page import SegmentedPage

_LABEL = re.compile(
    r"""\W*(?:
    (?:also\ )?read(?:\ more|\ also|\ next)?|related(?:\ \w+)?|don.t\ miss|more\ on\ this|you\ m\w+\ also\ like
    |lesen\ sie\ (?:auch|mehr|dazu)|lies\ auch|auch\ (?:interessant|lesen)|mehr\ zum\ thema|lesetipp|schon\ gelesen
    |(?:[aà]\ )?lire\ (?:aussi|également)|sur\ le\ même\ sujet|(?:lea?e?|leer|ver)\ (?:también|más|además)
    |(?:también\ )?[tl]e\ (?:puede|podría)\ interesar|(?:leia|veja|saiba)\ (?:também|mais)|leggi\ anche
    |lees\ (?:ook|meer)|(?:prze)?czytaj\ (?:także|też|również|więcej)|zobacz\ (?:także|też|również)|čtěte\ také
    |l[äæe]s\ (?:också|også|mere?)|lue\ (?:myös|lisää)|citește\ și|baca\ juga|xem\ thêm|читайте\ (?:также|також)
    |διαβάστε\ επίσης|اقرأ\ أيض\w*|相关阅读|延伸阅读|延伸閱讀|関連記事|あわせて読みたい|관련\ ?기사
    )\W*""",
    re.IGNORECASE | re.VERBOSE,
)
_MAX_LABEL = 32
_SEPARATOR = re.compile(r"[:：|>»›→】]| [-–] ")
_SLACK = 3  # so many times the label may lie outside the link: `text_size` counts an ideograph as three


def drop_teasers(page: SegmentedPage, kept: list[bool]) -> None:
    """A label with a link after it, in the same block or the next. In a manual, that is a cross-reference."""
    if not page.head.is_article or page.boxes[0].element.select_one("pre, code") is not None:
        return
    teasers = [index for start, is_kept in enumerate(kept) if is_kept for index in _teaser_at(page, start)]
    if len(teasers) < sum(kept):
        for index in teasers:
            kept[index] = False


def _teaser_at(page: SegmentedPage, index: int) -> list[int]:
    text, size, link_size = page.texts[index], page.sizes[index], page.link_sizes[index]
    if link_size:
        label = _SEPARATOR.search(text, 2, _MAX_LABEL)
        is_teaser = label and size - link_size <= _SLACK * label.end() and _LABEL.fullmatch(text, 0, label.end())
        return [index] if is_teaser else []
    following = index + 1
    is_before_links = following < len(page.blocks) and 2 * page.link_sizes[following] > page.sizes[following]
    return [index, following] if is_before_links and size < _MAX_LABEL and _LABEL.fullmatch(text) else []
