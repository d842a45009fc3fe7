"""Drop "Read also: ..." and "Photo: ...". They have the markup of the paragraphs, so the model often keeps them."""

import re
from itertools import compress

from turbohtml import Element

from sitefold.extract.single_page.head import OpenGraphType
from sitefold.extract.single_page.page import SegmentedPage

_LABEL = re.compile(
    r"""\W*(?:
    (?:also\ )?read(?:\ more|\ also|\ next)?|related(?:\ \w+)?|don.t\ miss|more\ on\ this|you\ m\w+\ also\ like
    |lesen\ sie\ (?:auch|mehr|dazu)|lies\ auch|auch\ (?:interessant|lesen)|mehr\ zum\ thema|lesetipp|schon\ gelesen
    |(?:[aà]\ )?lire\ (?:aussi|également)|sur\ le\ même\ sujet|(?:le[ae]|leer|vea|ver)\ (?:también|más|además)
    |(?:también\ )?[tl]e\ (?:puede|podría)\ interesar|(?:leia|veja|saiba)\ (?:também|mais)|leggi\ anche
    |lees\ (?:ook|meer)|(?:prze)?czytaj\ (?:także|też|również|więcej)|zobacz\ (?:także|też|również)|čtěte\ také
    |l[äæe]s\ (?:också|også|mere?)|lue\ (?:myös|lisää)|citește\ și|baca\ juga|xem\ thêm|читайте\ (?:также|також)
    |διαβάστε\ επίσης|اقرأ\ أيض\w*|相关阅读|延伸阅读|延伸閱讀|関連記事|あわせて読みたい|관련\ ?기사
    )\W*""",
    re.IGNORECASE | re.VERBOSE,
)
_CREDIT = re.compile(
    r"©|/ ?(?:Getty|iStock|Shutterstock|Unsplash|Pixabay|Alamy|AFP|Reuters|dpa)"
    r"|(?:^|[.(] ?)(?:(?:Photo|Image) [Cc]redits?|Credits?|Photos?|Fotos?|Bild|Bildquelle|Kuva|Zdjęcie|Фото) ?:"
)
_MAX_CREDIT = 160
_MAX_LABEL = 32
_SEPARATOR = re.compile(r"[:：|>»›→】]| [-–] ")
_SLACK = 3  # so many times the label may lie outside the link: `text_size` counts an ideograph as three


def drop_teasers_and_credits(page: SegmentedPage, kept: list[bool]) -> None:
    """Only from a page that is made for sharing and has no code. In a manual, such a line is a cross-reference."""
    if page.head.og_type is OpenGraphType.UNSTATED and not page.head.is_article:
        return
    chosen = list(compress(range(len(kept)), kept))
    inserts = {index for start in chosen for index in _teaser_at(page, start)}
    inserts.update(index for index in chosen if _is_credit(page, index))
    if inserts and not inserts.issuperset(chosen) and page.boxes[0].element.select_one("pre, code") is None:
        for index in inserts:
            kept[index] = False


def _is_credit(page: SegmentedPage, index: int) -> bool:
    if page.sizes[index] > _MAX_CREDIT or not _CREDIT.search(page.texts[index]):
        return False
    elements = [node for node in page.blocks[index].nodes if type(node) is Element]
    if any(element.tag == "table" or element.select_one("table") is not None for element in elements):
        return False
    has_picture = any(element.tag == "img" or element.select_one("img") is not None for element in elements)
    return not has_picture or page.illustration(index) is not None  # only a figure can keep its picture without it


def _teaser_at(page: SegmentedPage, index: int) -> list[int]:
    """A label with a link after it, in the same block or the next."""
    text, size, link_size = page.texts[index], page.sizes[index], page.link_sizes[index]
    if link_size:
        label = _SEPARATOR.search(text, 2, _MAX_LABEL)
        is_teaser = label and size - link_size <= _SLACK * label.end() and _LABEL.fullmatch(text, 0, label.end())
        return [index] if is_teaser else []
    following = index + 1
    is_before_links = following < len(page.blocks) and 2 * page.link_sizes[following] > page.sizes[following]
    return [index, following] if is_before_links and size < _MAX_LABEL and _LABEL.fullmatch(text) else []
