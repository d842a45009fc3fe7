"""Find the main content of a page without seeing any other page of its site."""

from turbohtml import Element

from sitefold.extract.facts import Facts
from sitefold.extract.single_page.choice import choose_blocks
from sitefold.extract.single_page.consent import consent_notices
from sitefold.extract.single_page.model import Model, shipped_model
from sitefold.extract.single_page.names import Role
from sitefold.extract.single_page.page import SegmentedPage
from sitefold.extract.single_page.plain import all_but_boilerplate
from sitefold.extract.single_page.pruning import prune
from sitefold.extract.single_page.segments import Box

_LONG_NOTICES = 0.2  # of the page's prose
_MIN_MAIN = 500  # letters
_ASIDE_TAGS, _ASIDE_ROLES = ("footer", "dialog"), ("contentinfo", "dialog")


def main_content(facts: Facts, model: Model | None = None) -> Element:
    """The element to write as Markdown. It may change the page, and is never empty for a page that has text."""
    page = read_page(facts)
    if not page.blocks:
        return page.boxes[0].element
    model = model or shipped_model()
    return prune(page, choose_blocks(page, model.scores(page), model.cues))


def whole_content(facts: Facts) -> Element:
    """Like `main_content`, but the page loses only what its markup calls boilerplate."""
    page = read_page(facts)
    return prune(page, kept) if any(kept := all_but_boilerplate(page)) else facts.body


def read_page(facts: Facts) -> SegmentedPage:
    """Long consent notices and footers are removed first: they would distort every share that the model is shown."""
    page = SegmentedPage(facts)
    notices = consent_notices(page) if page.blocks else []
    facts.consent_notices += [notice.element for notice in notices]
    beside = notices + _long_small_print(page)
    if sum(sum(page.prose[box.start : box.end]) for box in beside) > _LONG_NOTICES * page.running_prose[-1]:
        for notice in beside:
            notice.element.extract()
        return SegmentedPage(facts)
    page.notice_blocks = [index for box in notices for index in range(box.start, box.end)]
    return page


def _long_small_print(page: SegmentedPage) -> list[Box]:
    """Footers and dialogs with most of the prose, after a main landmark that has the headline and a text of its own."""
    limit = page.running_prose[-1] / 2
    boxes = zip(page.boxes, page.names, page.box_prose, strict=True)
    long = [box for box, name, prose in boxes if prose > limit and (box.tag in _ASIDE_TAGS or name[2] in _ASIDE_ROLES)]
    if not long:
        return []
    mains = (box for box, roles in zip(page.boxes, page.own_roles, strict=True) if roles & Role.MAIN)
    main = next((box for box in mains if box.start <= page.headline < box.end), None)
    if main is None or page.size_of(main) < _MIN_MAIN:
        return []
    return [box for box in long if box.start >= main.end]
