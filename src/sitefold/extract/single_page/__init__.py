"""Find the main content of a page without seeing any other page of its site."""

from turbohtml import Document, Element

from sitefold.extract.single_page.choice import choose_blocks
from sitefold.extract.single_page.consent import consent_notices
from sitefold.extract.single_page.model import Model, shipped_model
from sitefold.extract.single_page.page import SegmentedPage
from sitefold.extract.single_page.pruning import prune

_LONG_NOTICES = 0.2  # of the page's prose


def main_content(document: Document, model: Model | None = None) -> Element:
    """The element to write as Markdown. It may change `document`, and is never empty for a page that has text."""
    page = read_page(document)
    if not page.blocks:
        return page.boxes[0].element
    model = model or shipped_model()
    return prune(page, choose_blocks(page, model.scores(page), model.cues))


def read_page(document: Document) -> SegmentedPage:
    """Long consent notices are removed first, since they would distort every share that the model is shown."""
    page = SegmentedPage(document)
    notices = consent_notices(page) if page.blocks else []
    if sum(sum(page.prose[box.start : box.end]) for box in notices) > _LONG_NOTICES * page.running_prose[-1]:
        for notice in notices:
            notice.element.extract()
        return SegmentedPage(document)
    page.notice_blocks = [index for box in notices for index in range(box.start, box.end)]
    return page
