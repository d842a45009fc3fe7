"""Find the notices that ask for consent to cookies. One can be longer than the page that it covers."""

from sitefold.extract.facts import can_be_accepted, names_consent_notice, speaks_of_cookies
from sitefold.extract.single_page.columns import running_totals
from sitefold.extract.single_page.names import Role
from sitefold.extract.single_page.page import SegmentedPage
from sitefold.extract.single_page.segments import Box
from sitefold.extract.vocabulary import css, entries

_DIALOG = css("layout.dialogs")
_MAX_LEVELS = 5  # from a sentence about cookies up to the box that holds the buttons too
_MIN_SHARE = 0.25  # of the text of a notice without a name, what is in blocks that mention cookies


def consent_notices(page: SegmentedPage) -> list[Box]:
    """The outermost ones, in order. A page that has nothing else has none."""
    names = list(page.words)
    parts = entries("consent.vendors") + entries("consent.subjects") + entries("consent.hints")
    hinted = {names[index] for index in _containing([name[1] for name in names], parts)}
    suspects = [index for index, name in enumerate(page.names) if name in hinted]
    found = {index for index in suspects if names_consent_notice(page.names[index][1])}
    if speaks_of_cookies(f"{page.title} {page.texts[page.headline] if page.has_h1 else ''}"):
        found = {index for index in found if not _is_policy(page, index)}
    else:
        found |= _about_cookies(page)
        # Deeper in the page, a box called "consent" is more likely a section of a form.
        found |= {index for index in suspects if not page.parents[index] and can_be_accepted(page.boxes[index].element)}
    if dialogs := set(filter(can_be_accepted, page.facts.marked(_DIALOG))):
        found |= {index for index, box in enumerate(page.boxes) if box.element in dialogs}
    notices: list[Box] = []
    for index in sorted(found):
        if (not notices or page.boxes[index].start >= notices[-1].end) and not _holds_content(page, index):
            notices.append(page.boxes[index])
    return notices if sum(box.end - box.start for box in notices) < len(page.blocks) else []


def _containing(texts: list[str], parts: tuple[str, ...]) -> set[int]:
    """The indexes of the texts that have one of the parts. Most pages have none, and cost one search for each."""
    texts = list(map(str.lower, texts))
    joined = " ".join(texts)
    return {index for part in parts if part in joined for index, text in enumerate(texts) if part in text}


def _is_policy(page: SegmentedPage, index: int) -> bool:
    """On a page about cookies, the `cookie-notice` under the headline may be the text itself."""
    box = page.boxes[index]
    return bool(page.block_roles[box.start] & (Role.MAIN | Role.ARTICLE)) or box.start == page.headline + 1


def _about_cookies(page: SegmentedPage) -> set[int]:
    """Boxes that speak of cookies, and lie over the page or have a button to accept them."""
    mentions = _containing(page.texts, entries("consent.cookie"))
    running = running_totals([size * (index in mentions) for index, size in enumerate(page.sizes)])
    found, seen = set(), {0}
    for block in sorted(mentions):
        index = page.block_boxes[block]
        for _ in range(_MAX_LEVELS):
            if index in seen:
                break
            seen.add(index)
            box = page.boxes[index]
            is_dense = running[box.end] - running[box.start] >= _MIN_SHARE * page.size_of(box)
            is_notice = is_dense and (box.element.matches(css("consent.fixed")) or can_be_accepted(box.element))
            if is_notice or box.element.matches(_DIALOG):
                found.add(index)
                break
            index = box.parent
    return found


def _holds_content(page: SegmentedPage, index: int) -> bool:
    box = page.boxes[index]
    if not index or page.own_roles[index] & Role.MAIN or box.element.select_one("main, [role=main], pre") is not None:
        return True
    return box.start <= page.headline < box.end and page.texts[page.headline] in page.title
