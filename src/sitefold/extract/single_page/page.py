"""The measurements of a page that both passes of the model and the rules after them share."""

from functools import cached_property
from itertools import compress, count, pairwise

from sitefold.extract.dom import MAIN
from sitefold.extract.facts import Facts
from sitefold.extract.single_page.columns import Span, kind_totals, running_totals, span_totals
from sitefold.extract.single_page.names import Role, name_of, roles_of, words_of
from sitefold.extract.single_page.segments import Box, Segmenter, words_in

MAX_STATED = 300  # characters of what the head says
_SHORT_LINE = 30
_SHORT_HEADING = 12
_OPENING = 64
_WRAPPER_SHARE = 0.7
_TRUE_OF_WRAPPERS = Role.MAIN | Role.ARTICLE | Role.PROSE | Role.THREAD | Role.PRODUCT


class SegmentedPage:
    def __init__(self, facts: Facts) -> None:
        segments = Segmenter(facts.body, next(facts.marked(MAIN), None))
        self.facts = facts
        self.title = facts.title[:MAX_STATED]
        self.boxes = segments.boxes
        self.blocks = segments.blocks
        self.blanks = segments.blanks
        self.notice_blocks: list[int] = []  # those of consent notices, once they have been looked for
        self.parents = [box.parent for box in self.boxes]
        self.block_boxes = [block.box for block in self.blocks]
        self.texts = [block.text for block in self.blocks]
        self.sizes = [block.size for block in self.blocks]
        self.link_sizes = [block.link_size for block in self.blocks]
        # Prose is what is left of a block without its links and without the length of a mere label.
        self.prose = [max(0, block.size - block.link_size - _SHORT_LINE) for block in self.blocks]
        self.running_size = running_totals(self.sizes)
        self.running_prose = running_totals(self.prose)
        self.box_spans = [(box.start, box.end) for box in self.boxes]
        self.box_prose = span_totals(self.running_prose, self.box_spans)
        self.names = [name_of(box.element) for box in self.boxes]
        self.words = {name: words_of(name) for name in set(self.names)}
        roles = {name: roles_of(words) for name, words in self.words.items()}
        self.own_roles = [roles[name] for name in self.names]

    @cached_property
    def wrappers(self) -> list[bool]:
        """The boxes that hold most of the page. Their names describe the layout: `has-sidebar` is no sidebar."""
        min_prose = _WRAPPER_SHARE * self.running_prose[-1]
        min_text = _WRAPPER_SHARE * self.running_size[-1]
        amounts = zip(self.box_prose, span_totals(self.running_size, self.box_spans), strict=True)
        wrappers = [prose >= min_prose and (prose > 0 or size >= min_text) for prose, size in amounts]
        for index in compress(count(), wrappers):
            if self.own_roles[index] & Role.FOOTER and self._follows_main(index):  # a long footer is one still
                wrappers[index] = False
        return wrappers

    def _follows_main(self, index: int) -> bool:
        earlier = zip(self.boxes[:index], self.own_roles, strict=False)
        return any(roles & Role.MAIN and box.end <= self.boxes[index].start for box, roles in earlier)

    @cached_property
    def block_roles(self) -> list[int]:
        """For each block, the roles of all the boxes around it."""
        roles = [0] * len(self.boxes)
        for index, (parent, own, wraps) in enumerate(zip(self.parents, self.own_roles, self.wrappers, strict=True)):
            roles[index] = roles[parent] | (own & _TRUE_OF_WRAPPERS if wraps else own)
        return [roles[box_index] for box_index in self.block_boxes]

    @cached_property
    def groups(self) -> tuple[list[Span], list[list[int]]]:
        """The distinct spans of several blocks that boxes hold; and the first, third and fourth around each block."""
        spans = [self.box_spans[0]]
        outer = [0]
        group_of_box = [0] * len(self.boxes)
        for index, (box, span) in enumerate(zip(self.boxes, self.box_spans, strict=True)):
            group = group_of_box[box.parent]
            if box.end - box.start > 1 and span != spans[group]:
                spans.append(span)
                outer.append(group)
                group = len(spans) - 1
            group_of_box[index] = group
        near = [group_of_box[box_index] for box_index in self.block_boxes]
        middle = [outer[outer[group]] for group in near]
        return spans, [near, middle, [outer[group] for group in middle]]

    @cached_property
    def paths(self) -> list[int]:
        """A number for each block, shared by those with the same tags above them, such as the posts of a thread."""
        numbers: dict[tuple[int, str], int] = {}
        paths = [0] * len(self.boxes)
        for index, box in enumerate(self.boxes):
            paths[index] = numbers.setdefault((paths[box.parent], box.tag), len(numbers))
        return [paths[box_index] for box_index in self.block_boxes]

    @cached_property
    def styles(self) -> list[int]:
        """Like `paths`, but the blocks and their parents have the same names too, as the paragraphs of a story do."""
        numbers: dict[tuple[int, str, str], int] = {}
        names, parents = self.names, self.parents
        return [
            numbers.setdefault((path, names[box][1], names[parents[box]][1]), len(numbers))
            for path, box in zip(self.paths, self.block_boxes, strict=True)
        ]

    @cached_property
    def style_sizes(self) -> list[int]:
        return kind_totals(self.sizes, self.styles)

    @cached_property
    def block_parents(self) -> list[int]:
        return [self.parents[box_index] for box_index in self.block_boxes]

    @cached_property
    def openings(self) -> list[list[str]]:
        """The first few words of each block, but for menus and footers, which are known without them."""
        known = Role.NAVIGATION | Role.FOOTER
        blocks = zip(self.texts, self.block_roles, strict=True)
        return [[] if roles & known else words_in(text[:_OPENING]) for text, roles in blocks]

    @cached_property
    def path_sizes(self) -> list[int]:
        return kind_totals(self.sizes, self.paths)

    @cached_property
    def sections(self) -> tuple[list[Span], list[int]]:
        """The spans from one heading to the next, and the one that each block is in."""
        heading = Role.HEADING
        starts = [index for index, roles in enumerate(self.block_roles) if index == 0 or roles & heading]
        spans = list(pairwise([*starts, len(self.blocks)]))
        return spans, [section for section, (start, end) in enumerate(spans) for _ in range(start, end)]

    @cached_property
    def headline(self) -> int:
        """The block that most looks like the title of the content."""

        def likeness(index: int) -> tuple[int, int]:
            block = self.blocks[index]
            is_h1 = self.boxes[block.box].tag == "h1"
            is_in_title = block.size > _SHORT_HEADING and block.text[:_SHORT_LINE] in self.title
            return 2 * is_h1 + 2 * is_in_title - bool(block.link_size), -index

        starts = [start for start, _ in self.sections[0] if self.block_roles[start] & Role.HEADING]
        return max(starts, key=likeness, default=0)

    @property
    def has_h1(self) -> bool:
        return self.boxes[self.block_boxes[self.headline]].tag == "h1"

    def size_of(self, box: Box) -> int:
        return self.running_size[box.end] - self.running_size[box.start]

    def illustration(self, index: int) -> Box | None:
        """The box with this block and a picture, if the block is that picture's caption."""
        if self.block_roles[index] & (Role.FIGURE | Role.HIDDEN) != Role.FIGURE:
            return None
        box = self.boxes[self.block_boxes[index]]
        parent = self.boxes[box.parent]
        holder = parent if parent.end - parent.start == 1 else box
        is_alone = holder.end - holder.start == 1
        return holder if is_alone and holder.element.select_one("img, video") is not None else None

    def common_box(self, first: int, last: int) -> Box:
        """The smallest box of several blocks that holds both of these."""
        index = self.block_boxes[first]
        while index and self.boxes[index].end <= max(last, self.boxes[index].start + 1):
            index = self.parents[index]
        return self.boxes[index]

    def innermost_box(self, running: list[int]) -> int:
        """The last box that holds all of what these running totals count."""
        return max(compress(count(), map(running[-1].__eq__, span_totals(running, self.box_spans))))
