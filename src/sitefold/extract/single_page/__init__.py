"""Find the main content of a page without seeing any other page of its site."""

from turbohtml import Element

from sitefold.extract.facts import Facts
from sitefold.extract.single_page.choice import choose_blocks
from sitefold.extract.single_page.consent import consent_notices
from sitefold.extract.single_page.model import Model, shipped_model
from sitefold.extract.single_page.page import SegmentedPage
from sitefold.extract.single_page.plain import all_but_boilerplate
from sitefold.extract.single_page.pruning import prune

_LONG_NOTICES = 0.2  # of the page's prose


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
    """Long consent notices are removed first, since they would distort every share that the model is shown."""
    page = SegmentedPage(facts)
    notices = consent_notices(page) if page.blocks else []
    facts.consent_notices += [notice.element for notice in notices]
    if sum(sum(page.prose[box.start : box.end]) for box in notices) > _LONG_NOTICES * page.running_prose[-1]:
        for notice in notices:
            notice.element.extract()
        return SegmentedPage(facts)
    page.notice_blocks = [index for box in notices for index in range(box.start, box.end)]
    return page
