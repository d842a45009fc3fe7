"""Find the notices that ask for consent to cookies. One can be longer than the page that it covers."""

import re

from sitefold.extract.single_page.columns import running_totals
from sitefold.extract.single_page.names import Role
from sitefold.extract.single_page.page import SegmentedPage
from sitefold.extract.single_page.segments import Box

_VENDORS = """onetrust cookiebot didomi usercentrics qc-cmp sp_message truste- truste_ trustarc osano-cm iubenda-cs
    borlabscookie klaro tarteaucitron axeptio cky-modal cky-consent cc-window cmpbox fc-consent moove_gdpr cookiescript
    fides-overlay evidon-banner cli-modal shopify-pc__ eu-cookie-compliance""".split()  # noqa: SIM905
_SUBJECTS = ["cookie", "consent", "gdpr", "rgpd", "privacy"]
_NOTICE = re.compile(
    r"(?:cookies?|consent|gdpr|rgpd|privacy)[-_]*(?:banner|bar\b|pop-?up|modal|dialog|overlay|layer|wall|consent)"
    r"|cookies?[-_]*(?:notice|notif|law|warn|alert|hinweis)"
)
_OF_THE_PAGE = ("has-", "with-", "no-", "tag-", "category-", "page-")  # `has-cookie-banner` is no banner
# "Cookie" is the word in most languages. A first letter is left off where it may be a capital.
_COOKIES = """ookie OOKIE iasteczk väste erezler sütik olačić iškot lapuk üpsis īkdat kakor nformasjonskaps куки
    исквитк クッキー 쿠키 คุกกี้ कुकी עוגיות الارتباط کوکی""".split()  # noqa: SIM905
_ACCEPT = (
    r"accept|agree|allow|got it|\bok\b|akzept|zustimm|einverstanden|erlauben|acept|aceit|accett|akkoord|akcept|zgadzam"
    r"|souhlas|godkänn|godta|hyväksy|elfogad|kabul|setuju|terima|đồng ý|chấp nhận|приня|прийня|соглас|αποδοχ|同意|接受"
    r"|承諾|동의|수락|ยอมรับ|स्वीकार|قبول|موافق|אישור"
    r"|reject|decline|refuse|ablehnen|necessary|(?:save|confirm) (?:my )?choices"
)
_BUTTON = "button, [role=button], [type=button], [type=submit], [onclick], a[href='#'], a[class*=btn], a[class*=button]"
_DIALOG = "dialog, [role$=dialog], [aria-modal=true]"
_FIXED = ".fixed, [style*='position:fixed'], [style*='position: fixed']"
_MAX_LABEL = 40
_MAX_LEVELS = 5  # from a sentence about cookies up to the box that holds the buttons too
_MIN_SHARE = 0.25  # of the text of a notice without a name, what is in blocks that mention cookies


def consent_notices(page: SegmentedPage) -> list[Box]:
    """The outermost ones, in order. A page that has nothing else has none."""
    names = list(page.words)
    labels = [name[1].lower() for name in names]
    hinted = {names[index] for index in _containing(labels, _VENDORS + _SUBJECTS)}
    suspects = [index for index, name in enumerate(page.names) if name in hinted]
    found = {index for index in suspects if _is_named(page.names[index][1].lower())}
    if _containing([page.head.title, page.texts[page.headline] if page.has_h1 else ""], _COOKIES):
        found = {index for index in found if not _is_policy(page, index)}
    else:
        found |= _about_cookies(page)
        # Deeper in the page, a box called "consent" is more likely a section of a form.
        found |= {index for index in suspects if not page.parents[index] and _can_be_accepted(page.boxes[index])}
    if dialogs := set(page.boxes[0].element.select(_DIALOG)):
        found |= {index for index, box in enumerate(page.boxes) if box.element in dialogs and _can_be_accepted(box)}
    notices: list[Box] = []
    for index in sorted(found):
        if (not notices or page.boxes[index].start >= notices[-1].end) and not _holds_content(page, index):
            notices.append(page.boxes[index])
    return notices if sum(box.end - box.start for box in notices) < len(page.blocks) else []


def _containing(texts: list[str], parts: list[str]) -> set[int]:
    """The indexes of the texts that have one of the parts. Most pages have none, and cost one search for each."""
    joined = " ".join(texts)
    return {index for part in parts if part in joined for index, text in enumerate(texts) if part in text}


def _is_named(labels: str) -> bool:
    own = " ".join(label for label in labels.split() if not label.startswith(_OF_THE_PAGE))
    return bool(_NOTICE.search(own) or _containing([own], _VENDORS))


def _is_policy(page: SegmentedPage, index: int) -> bool:
    """On a page about cookies, the `cookie-notice` under the headline may be the text itself."""
    box = page.boxes[index]
    return bool(page.block_roles[box.start] & (Role.MAIN | Role.ARTICLE)) or box.start == page.headline + 1


def _about_cookies(page: SegmentedPage) -> set[int]:
    """Boxes that speak of cookies, and lie over the page or have a button to accept them."""
    mentions = _containing(page.texts, _COOKIES)
    running = running_totals([size * (index in mentions) for index, size in enumerate(page.sizes)])
    found, seen = set(), {0}
    for block in sorted(mentions):
        index = page.block_boxes[block]
        for _ in range(_MAX_LEVELS):
            if index in seen:
                break
            seen.add(index)
            box = page.boxes[index]
            size = page.running_size[box.end] - page.running_size[box.start]
            is_dense = running[box.end] - running[box.start] >= _MIN_SHARE * size
            if box.element.matches(_DIALOG) or (is_dense and (box.element.matches(_FIXED) or _can_be_accepted(box))):
                found.add(index)
                break
            index = box.parent
    return found


def _can_be_accepted(box: Box) -> bool:
    """Has it a button to agree or refuse with? Terms under the page's own `h1` are content, though."""
    if box.element.select_one("h1") is not None and not box.element.matches(_DIALOG):
        return False
    labels = ((button.text.strip() or button.attr("value") or "").lower() for button in box.element.select(_BUTTON))
    links = (link.text.strip().lower() for link in box.element.select("a"))
    return any(len(label) < _MAX_LABEL and re.search(_ACCEPT, label) for label in labels) or any(
        re.fullmatch(rf"(?:i )?(?:{_ACCEPT})(?: all)?(?: cookies)?", label) for label in links
    )


def _holds_content(page: SegmentedPage, index: int) -> bool:
    box = page.boxes[index]
    if not index or page.own_roles[index] & Role.MAIN or box.element.select_one("main, [role=main], pre") is not None:
        return True
    return box.start <= page.headline < box.end and page.texts[page.headline] in page.head.title
