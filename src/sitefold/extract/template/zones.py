"""Where a block stands relative to its page's content, which decides how much evidence it takes to cut it."""

from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct
from turbohtml import Element

from sitefold.extract.dom import HEADINGS
from sitefold.extract.template.groups import BlockType, Occurrence
from sitefold.extract.template.sample import SamplePage

CONTENT_LANDMARKS = "main, article, [role=main]"
SUBHEADINGS = frozenset({"h2", "h3", "h4"})
PROSE_TAGS = SUBHEADINGS | {"p", "pre", "dl", "blockquote"}
MAX_BYLINE_SIZE = 120  # characters: a date or a byline, which does not end the edge of a wrapper
MAX_STATUS_SIZE = 40  # characters: "In stock", which recurs but is still about its own page
TOOLBAR_SHARE = 0.8
MAIN_SHARE = 0.6
MAX_STUB_SIZE = 300  # characters: a title and a line
BULK_RATIO = 5  # times the size of a stub


class Zone(Enum):
    BEFORE = auto()  # ahead of the title
    UNDER_TITLE = auto()  # between the title and the text
    BESIDE = auto()  # outside the block that holds all of the content
    FOOT = auto()  # at the end of a page that has shown no other footer
    EDGE = auto()  # first or last in the content
    INSIDE = auto()


class Context(Struct, frozen=True):
    """A wrapper on one page, and what was passed on the way down to it."""

    page: SamplePage
    wrapper: Element
    past_title: bool = False
    past_boilerplate: bool = False
    past_footer: bool = False
    is_head: bool = False  # it holds the title, and the text follows elsewhere


class Container:
    """The blocks of a wrapper on one page, once their groups have been classified."""

    def __init__(self, context: Context, blocks: list[Occurrence]) -> None:
        self.context = context
        self.blocks = blocks
        self.content = [item for item in blocks if item.kind is BlockType.CONTENT]
        self.main = max(self.content or blocks, key=lambda item: item.size)
        up_to_main = blocks[: blocks.index(self.main) + 1]
        self.title = next((item for item in up_to_main if item.holds_title), None)
        after_title = blocks[blocks.index(self.title) + 1 :] if self.title else []
        self.is_prose = any(item.block.tag in SUBHEADINGS for item in after_title) or any(
            item.block.tag in PROSE_TAGS and item is not self.title for item in self.content
        )
        dominates = self.main.size >= MAIN_SHARE * sum(item.size for item in self.content or blocks)
        self.inner = self.main.block.wrapper if dominates and not self.is_prose else None
        self.in_landmark = context.wrapper.closest(CONTENT_LANDMARKS) is not None
        self.is_layout = self._is_layout()

    def _is_layout(self) -> bool:
        """Is all of the content in the main block?"""
        if self.inner is None or self.title not in (None, self.main):
            return False
        return self.main.has(CONTENT_LANDMARKS) or not (self.in_landmark or self.context.past_title)

    def is_section(self, item: Occurrence) -> bool:
        """A subheading such as "See also", the block under one, or a block of the content that opens with one."""
        if (self.context.past_title or self.is_prose) and _opens_with_subheading(item):
            return True
        index = self.blocks.index(item)
        pair = self.blocks[max(0, index - 1) : index + 1]
        return any(each.block.tag in SUBHEADINGS and each is not self.title for each in pair)

    def is_state(self, item: Occurrence) -> bool:
        """A few words right above the title that differ from page to page, such as "closed". A trail leads to pages."""
        if not item.varies or item.stats.total > MAX_STATUS_SIZE or not self.title:
            return False
        targets = [target for phrase, target in item.wording.links.items() if not any(map(str.isdigit, phrase))]
        is_trail = item.stats.names_page or item.kind is BlockType.STRUCTURAL or not all("?" in to for to in targets)
        return not is_trail and self.title.block.tag in HEADINGS

    def ends_prose(self, item: Occurrence) -> bool:
        """Is it a closing paragraph or note, as opposed to the page's footer?"""
        if not self.is_prose or item.block.matches("hr + *"):
            return False
        following = {each.kind for each in self.blocks[self.blocks.index(item) + 1 :]}
        return item.block.tag in PROSE_TAGS or BlockType.STRUCTURAL in following or BlockType.MENU in following

    def is_bulk(self, item: Occurrence) -> bool:
        """Where pages differ in little but their titles, as one list under many filters, the rest is the content."""
        own = sum(each.size for each in self.content)
        if item.size < max(MAX_STUB_SIZE, BULK_RATIO * own) or self.blocks.index(item) < self.blocks.index(self.main):
            return False
        return self.in_landmark or (own <= MAX_STUB_SIZE and item.kind is not BlockType.STRUCTURAL)

    def zones(self) -> Iterator[tuple[Occurrence, Zone]]:
        solid = [item for item in self.content if item.size > MAX_BYLINE_SIZE or item is self.title] or [self.main]
        first, last = self.blocks.index(solid[0]), self.blocks.index(solid[-1])
        title = self.blocks.index(self.title) if self.title else 0
        context = self.context
        later = (index for index, item in enumerate(self.blocks) if index > title and item in solid)
        text = next(later, len(self.blocks) if context.is_head else 0) if self.title else 0
        may_end_page = not context.past_boilerplate or (self.inner is not None and not context.past_footer)
        for index, item in enumerate(self.blocks):
            if item is self.main:
                yield item, Zone.INSIDE
            elif index < title:
                yield item, Zone.BEFORE
            elif self.is_layout:
                yield item, Zone.BESIDE
            elif title < index < text and _is_toolbar(item):
                yield item, Zone.UNDER_TITLE
            elif not self.content and self.inner is None:  # the items of a list that every page has
                yield item, Zone.EDGE
            elif index > last and may_end_page and not self.in_landmark:
                yield item, Zone.FOOT
            elif index < first or index > last or not (context.past_boilerplate or self.in_landmark or self.is_prose):
                yield item, Zone.EDGE
            else:
                yield item, Zone.INSIDE


def _is_toolbar(item: Occurrence) -> bool:
    """Tabs and buttons that are the same on every page, unlike a table of contents or a warning."""
    stats = item.stats
    if item.kind is BlockType.STRUCTURAL:
        return 3 * stats.unique <= stats.total
    return item.kind is BlockType.MENU and item.block.tag != "p" and stats.common_links >= TOOLBAR_SHARE * stats.total


def _opens_with_subheading(item: Occurrence) -> bool:
    heading = next(item.block.node.iter_elements(tuple(SUBHEADINGS)), None)
    return heading is not None and heading.text.lstrip().startswith(item.block.opening)


def may_cut(item: Occurrence, container: Container, zone: Zone, is_usual: bool) -> bool:
    """The nearer to the content, the more it takes. `is_usual`: most pages have a block of this group."""
    stats = item.stats
    is_linked = 2 * stats.linked >= stats.total
    is_outermost = not (container.context.past_boilerplate or container.in_landmark)
    match zone, item.kind:
        case Zone.BEFORE, _ if not is_outermost and container.is_state(item):
            return False
        case Zone.BEFORE, BlockType.NOTICE:  # a warning above the title is the author's
            is_in_content = container.in_landmark or container.is_prose or item.block.tag in SUBHEADINGS
            return is_outermost or is_linked or (is_usual and not is_in_content)
        case (Zone.BEFORE, _) | (Zone.BESIDE, BlockType.STRUCTURAL | BlockType.MENU):
            return True
        case Zone.BESIDE, BlockType.NOTICE:
            return is_usual or (is_outermost and item.size > MAX_STATUS_SIZE)
        case Zone.BESIDE, BlockType.LINKS:  # links that outweigh the rest are an index under its introduction
            return is_usual and (2 * stats.anchors > stats.links or item.size < container.main.size)
        case Zone.FOOT | Zone.EDGE, BlockType.STRUCTURAL:
            return is_usual
        case (Zone.FOOT, BlockType.MENU) | (Zone.UNDER_TITLE, _):
            return is_usual and not container.is_section(item)
        case Zone.FOOT, BlockType.NOTICE:
            return is_usual and not container.is_section(item) and not container.ends_prose(item)
        case Zone.EDGE, BlockType.MENU:
            is_outside_content = is_outermost or (is_linked and container.inner is not None)
            return is_usual and not container.is_section(item) and is_outside_content
    return False
