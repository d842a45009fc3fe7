"""A group is the same block on many pages. Its words give its type; `zones` says where that is boilerplate."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from enum import Enum, auto

from msgspec import Struct, field

from sitefold.extract.dom import is_or_holds
from sitefold.extract.facts import LANDMARKS
from sitefold.extract.template.blocks import MIN_PAGES, LayoutBlock, prose_size
from sitefold.extract.template.model import Boilerplate
from sitefold.extract.template.sample import SamplePage
from sitefold.extract.template.wording import CommonPhrases, TextStats, Wording, read_wording, unread_sentences
from sitefold.extract.vocabulary import css, regex

NEARLY_ALL = 0.85
MAX_PAGER_PROSE = 300  # room for the titles of this page and its neighbours
MAX_PAGER_LINKS = 12
PROSE_SLACK = 150
MIN_FIELDS = 2
MAX_STAMP = 120  # characters
MAX_TAGLINE = 40  # characters beside the site's name


class BlockType(Enum):
    CONTENT = auto()  # each page has its own words here
    STRUCTURAL = auto()  # what content hardly holds: previous and next, a form, a copyright line, a <nav>
    MENU = auto()  # the same links on every page
    NOTICE = auto()  # the same prose on every page
    LINKS = auto()  # links that change from page to page


class Occurrence(Struct, eq=False):
    """One page's block in a group."""

    page: SamplePage
    block: LayoutBlock
    size: int
    kind: BlockType = BlockType.CONTENT
    wording: Wording = field(default_factory=Wording)
    stats: TextStats = field(default_factory=TextStats)
    varies: bool = False  # its group does not say the same on every page

    @property
    def holds_title(self) -> bool:
        return self.block.node in self.page.around_title

    def has(self, selector: str) -> bool:
        return is_or_holds(self.block.node, selector)


class BlockGroup:
    def __init__(self, occurrences: Sequence[Occurrence]) -> None:
        self.occurrences = occurrences
        self.plain: list[Occurrence] = []  # those with next to no words of their own
        self.common = CommonPhrases(())
        self.kind = self._classify()
        if self.kind is not BlockType.CONTENT:
            varies = len({tuple(item.wording.phrases) for item in self.plain}) > 1
            for item in self.plain:
                item.kind, item.varies = self.kind, varies

    def mostly(self, test: Callable[[Occurrence], bool]) -> bool:
        return 2 * sum(map(test, self.plain)) > len(self.plain)

    def _classify(self) -> BlockType:
        untitled = [item for item in self.occurrences if not item.holds_title]
        enough = max(MIN_PAGES, NEARLY_ALL * len(self.occurrences))
        if len(untitled) < enough or len({item.page for item in untitled}) < MIN_PAGES:
            return BlockType.CONTENT
        for item in untitled:
            item.wording = read_wording(item.block.node)
        self.common = CommonPhrases([item.wording for item in untitled])
        for item in untitled:
            item.stats = self.common.measure(item.wording, item.page.title)
        self.plain = [item for item in untitled if _is_plain(item)]
        if len(self.plain) >= enough:
            self.plain = _without_late_prose(self.plain)
        if len(self.plain) < enough:
            return BlockType.CONTENT
        if self.mostly(_is_structural):
            return BlockType.STRUCTURAL
        if self.mostly(_is_menu):
            return BlockType.MENU
        if self.mostly(_is_notice):
            return BlockType.NOTICE
        return BlockType.LINKS if self.mostly(_is_links) else BlockType.CONTENT

    def describe(self) -> Boilerplate:
        phrases = self.common.key_phrases([item.wording for item in self.plain], self._distinctive_phrases())
        is_anonymous = not phrases and not any(item.block.names for item in self.plain)
        largest = sorted(self.plain, key=lambda item: item.size)[-3:]
        prose = max(*(prose_size(item.block.node) for item in largest), *(item.stats.own for item in self.plain))
        return Boilerplate(
            phrases=phrases,
            max_prose=prose + prose // 2 + PROSE_SLACK,
            max_size=3 * largest[-1].size if is_anonymous else None,
            has_h1=any(item.has("h1") for item in self.plain),
            takes_any_menu=self.kind is not BlockType.NOTICE and all(map(_is_unmistakable, self.plain)),
        )

    def _distinctive_phrases(self) -> set[str]:
        phrases = self.common.phrases
        if self.kind is BlockType.NOTICE:  # not the label of "Remarks: none yet", which stays when there are some
            longest = max(map(len, phrases), default=0)
            return {phrase for phrase in phrases if 2 * len(phrase) >= longest}
        varies = self.mostly(lambda item: item.stats.unique_links > 0)
        if self.kind is BlockType.LINKS or (self.kind is BlockType.MENU and varies):
            # Not the entries that neighbouring pages happen to share.
            return {phrase for phrase in phrases if self.common.counts[phrase] >= NEARLY_ALL * len(self.plain)}
        return phrases


def _is_plain(item: Occurrence) -> bool:
    stats = item.stats
    if stats.has_price or item.has("pre, main, [role=main]") or (stats.unique and _is_table_of_fields(item)):
        return False
    if item.block.tag == "h1" and not item.page.around_title:  # the only title that the page has
        return False
    if stats.own <= stats.linked / 4 or (stats.links >= 2 and stats.own <= stats.total / 10):
        return True
    return stats.own <= MAX_PAGER_PROSE and (_is_pager(item) or item.block.matches(LANDMARKS) or _is_last_change(item))


def _is_table_of_fields(item: Occurrence) -> bool:
    """Names, each with this page's value. The values of a commit or a ticket may all be links."""
    is_table = item.block.matches("table, div:has(> table:only-child)")
    return is_table and len(item.block.node.select("th:first-child + td")) >= MIN_FIELDS


def _without_late_prose(occurrences: list[Occurrence]) -> list[Occurrence]:
    """A block may open with a long menu, and then go on in the page's own words."""
    late = [unread_sentences(item.block.node) for item in occurrences]
    pages_with = Counter(sentence for sentences in late for sentence in sentences)
    return [item for item, found in zip(occurrences, late, strict=True) if all(pages_with[each] > 1 for each in found)]


def _is_structural(item: Occurrence) -> bool:
    stats = item.stats
    if item.block.matches(LANDMARKS) and (item.block.tag != "aside" or stats.linked >= stats.total / 3):
        return True
    if item.block.matches(f"label, {css('layout.not_the_text')}") or _is_tagline(item) or _is_last_change(item):
        return True
    return _is_pager(item) or item.has(css("layout.controls")) or any("©" in phrase for phrase in item.wording.phrases)


def _is_last_change(item: Occurrence) -> bool:
    """The line in which a wiki says when its page was last edited, and by whom."""
    if item.stats.total > MAX_STAMP or item.block.tag not in ("div", "p", "span", "footer", "address"):
        return False
    line = " ".join(item.wording.phrases).lower()
    return bool(regex("layout.last_change").search(line) and re.search(r"\d{4}|\0", line)) and line[-1] != "."


def _is_tagline(item: Occurrence) -> bool:
    """A fixed line that names the site, and is no sentence: "From Wikipedia, the free encyclopedia"."""
    site, stats = item.page.site, item.stats
    if not site or stats.unique or stats.total > len(site) + MAX_TAGLINE or item.block.tag not in ("div", "span"):
        return False
    line = " ".join(item.wording.phrases)
    return site in line and not line.endswith((".", "!", ":"))


def _is_pager(item: Occurrence) -> bool:
    if item.stats.links > MAX_PAGER_LINKS:
        return False
    if item.stats.pager_links >= 2:
        return True
    # A list of subsections leads to the next page too, but not to the previous one. A list of siblings has no labels.
    neighbours = item.page.neighbours
    return len(neighbours) > 1 and item.stats.common > 0 and neighbours.issubset(item.wording.links.values())


def _is_menu(item: Occurrence) -> bool:
    return item.stats.links >= 2 and item.stats.common_links >= item.stats.total / 3


def _is_links(item: Occurrence) -> bool:
    stats = item.stats
    is_echo = not stats.total and item.block.tag == "div" and not item.has("h1, img")  # a trail of one step
    return stats.links >= 2 or (stats.names_page and bool(item.page.around_title) and (is_echo or item.has("a[href]")))


def _is_notice(item: Occurrence) -> bool:
    stats = item.stats
    return stats.unique <= 0.15 * stats.total and (stats.total > 0 or bool(item.wording.pictures))


def _is_unmistakable(item: Occurrence) -> bool:
    return item.block.matches(LANDMARKS) or item.block.key.startswith(f"{item.block.tag}#")
