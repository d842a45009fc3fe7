"""What a block says, and how much of that the same block says on other pages."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from msgspec import Struct
from turbohtml import Element, Text

from sitefold.extract.template.blocks import MIN_PAGES

MAX_PHRASES = 60  # a long block is judged by its start
MAX_PICTURES = 8
PICTURE_SIZE = 30  # what a picture weighs, in characters
MAX_KEY_PHRASES = 8
MAX_KEY_PHRASE_SIZE = 60
MAX_LABEL_SIZE = 30
MIN_SENTENCE_SIZE = 120
COMMON_SHARE = 0.4  # a phrase that this share of a group's pages have is common
MIN_PRICE_LIST = 4  # fewer prices than this, the same on every page, are a banner or a basket
BREADCRUMB_MARKS = " \xa0\n›»>/|·→"
DIGITS = re.compile(r"\d+")
TIMESTAMP = re.compile(r"©|\d\d:\d\d:\d\d")
NUMBER_MARK = "\0"  # stands for a number; no parsed text has it
DOWNLOAD = re.compile(r"\.(?!s?html?$|xhtml$|php$|aspx?$|jsp$)[a-z][a-z0-9]{1,4}$")
PAGE_SOURCE = (".md", ".mdx", ".rst", ".adoc", ".md.txt", ".rst.txt")  # where "Edit this page" leads
CURRENCY = re.compile(r"[$€£¥₹₩₽円元]")  # many times quicker to search for
PRICE = re.compile(r"[$€£¥₹₩₽] ?\d|\d\s?[€£¥₹₩₽円元]")


class Wording(Struct):
    phrases: list[str] = []
    links: dict[str, str] = {}  # the target of each phrase that is in a link
    pictures: list[str] = []
    buttons: dict[str, str] = {}  # the target of each picture that is a link


class TextStats(Struct):
    """A block's characters by kind, and its links."""

    common: int = 0
    common_links: int = 0
    unique_links: int = 0
    labels: int = 0  # short phrases that a few other pages have too
    own: int = 0
    links: int = 0
    anchors: int = 0  # links within the page
    pager_links: int = 0  # links such as "Next", whose label stays while the target changes
    has_price: bool = False
    names_page: bool = False  # it repeats the title, as the end of a breadcrumb trail does

    @property
    def linked(self) -> int:
        return self.common_links + self.unique_links

    @property
    def unique(self) -> int:
        return self.own + self.labels + self.unique_links

    @property
    def total(self) -> int:
        return self.common + self.common_links + self.unique


def read_wording(node: Element | Text) -> Wording:
    if isinstance(node, Text):
        return Wording([_without_timestamp(node.data.strip())])
    wording = Wording(list(map(_without_timestamp, islice(node.stripped_strings, MAX_PHRASES))))
    for link in islice(node.iter_elements("a", include_self=True), MAX_PHRASES):
        if (target := link.attr("href")) is not None:
            for phrase in islice(link.stripped_strings, MAX_PHRASES):
                wording.links[phrase] = target
    for picture in islice(node.iter_elements("img", include_self=True), MAX_PICTURES):
        source = (picture.attr("data-src") or picture.attr("src") or "").lstrip("./")
        if picture.attr("height") in ("0", "1"):  # it counts visits, and its address names the page
            source = source.partition("?")[0]
        wording.pictures.append(source)
        if button := picture.closest("a[href]"):
            wording.buttons[source] = button.attr("href") or ""
    return wording


def unread_sentences(node: Element | Text) -> set[str]:
    """The prose that follows the part of a long block that its wording covers."""
    return {phrase for phrase in islice(node.stripped_strings, MAX_PHRASES, None) if len(phrase) >= MIN_SENTENCE_SIZE}


def _without_timestamp(phrase: str) -> str:
    """A build's time and a copyright's years make no page's own words. Other numbers may well."""
    return DIGITS.sub(NUMBER_MARK, phrase) if ("©" in phrase or ":" in phrase) and TIMESTAMP.search(phrase) else phrase


class CommonPhrases:
    """The phrases and pictures that recur in one group of blocks."""

    def __init__(self, wordings: Sequence[Wording]) -> None:
        counts = Counter(item for wording in wordings for item in {*wording.phrases, *wording.pictures})
        least = max(MIN_PAGES, COMMON_SHARE * len(wordings))
        self.counts = {item: count for item, count in counts.items() if count >= least}
        self.phrases = {phrase for wording in wordings for phrase in wording.phrases if phrase in self.counts}
        # Menus show the labels of only those entries that apply to the page.
        self.labels = {item for item, count in counts.items() if count >= MIN_PAGES and len(item) <= MAX_LABEL_SIZE}
        # A relative link to one target differs with the page's depth.
        targets = {
            (label, target.lstrip("./"))
            for wording in wordings
            for label, target in (wording.links | wording.buttons).items()
            if label in self.counts
        }
        spread = Counter(label for label, _ in targets)
        moving = {label for label, count in spread.items() if count > max(2, self.counts[label] / 4)}
        self.downloads = {label for label, target in targets if label in moving and _is_download(target)}
        self.pager_links = moving - self.downloads

    def measure(self, wording: Wording, title: str) -> TextStats:
        stats = TextStats(own=PICTURE_SIZE * sum(picture not in self.counts for picture in wording.pictures))
        stats.pager_links = len(self.pager_links.intersection(wording.buttons))
        if CURRENCY.search("".join(wording.phrases)):
            prices = [phrase for phrase in wording.phrases if len(phrase) <= MAX_LABEL_SIZE and PRICE.search(phrase)]
            stats.has_price = len(prices) >= MIN_PRICE_LIST or any(price not in self.counts for price in prices)
        for phrase in wording.phrases:
            if (target := wording.links.get(phrase)) is not None:
                stats.links += 1
                stats.anchors += target.startswith("#")
                stats.pager_links += phrase in self.pager_links
                if phrase in self.counts and phrase not in self.downloads:
                    stats.common_links += len(phrase)
                else:
                    stats.unique_links += len(phrase)
            elif phrase in self.counts:
                stats.common += len(phrase)
            elif phrase in self.labels:
                stats.labels += len(phrase)
            elif phrase.strip(BREADCRUMB_MARKS) in title:
                stats.names_page = True
            else:
                stats.own += len(phrase)
        return stats

    def key_phrases(self, wordings: Sequence[Wording], candidates: set[str]) -> tuple[str, ...]:
        """A few of these common phrases, of which each block has one; none, if there are no such."""
        chosen: list[str] = []
        while wordings:
            counts = Counter(p for wording in wordings for p in candidates.intersection(wording.phrases))
            if not counts:
                return ()
            best = sorted(counts, key=lambda phrase: (-counts[phrase], -len(phrase), phrase))[:MAX_KEY_PHRASES]
            best = [phrase for phrase in best if any(map(str.isalnum, phrase))] or best
            chosen += best
            wordings = [wording for wording in wordings if not any(phrase in wording.phrases for phrase in best)]
        return tuple(dict.fromkeys(map(_stable_part, chosen)))


def _is_download(target: str) -> bool:
    return DOWNLOAD.search(target) is not None and not target.endswith(PAGE_SOURCE)


def _stable_part(phrase: str) -> str:
    """Years and version numbers change while a template is in use."""
    words = max(DIGITS.sub(NUMBER_MARK, phrase).split(NUMBER_MARK), key=len).strip()
    return (words if NUMBER_MARK in phrase or 2 * len(words) >= len(phrase) else phrase)[:MAX_KEY_PHRASE_SIZE]
