"""Has a page turned into an error page, although its status says that all is well?

Only what happened to the page counts, and never its words, so the signs hold in any language.
"""

import re
from typing import NamedTuple

from sitefold.model.blobs import digest
from sitefold.model.pages import PageScan
from sitefold.urls.actions import url_logs_out
from sitefold.urls.parts import host_of

# In characters.
_SHORT = 2000  # an error page has little to say
_NOTICE = 1000
_FEW_LINES = 400
_MIN_LOSS = 100  # less is an edit, however short the page
_PICTURE = 200  # what one counts for

_MIN_LIST = 5  # links
_TARGET = r"\]\([^()\s]*\)"
_HEADINGS_AND_TARGETS = re.compile(rf"^#.*|{_TARGET}", re.MULTILINE)
_VARYING = re.compile(r"[\d/]")  # in a word that is a time, the id of a request, or the URL that was asked for
_WALLS = {"log-in": "a log-in form", "challenge": "a challenge for bots"}


class PageSummary(NamedTuple):
    """As much of a page as it takes to compare two versions of it."""

    title: str
    size: int  # characters, less headings and the targets of links
    content_links: int
    site_links: int  # to other pages of its host, menus included
    fingerprint: bytes
    wording: bytes  # equal for two copies of one error page
    wall: str | None
    says_not_found: bool
    has_log_out: bool
    failed_request: str


def summarize(
    url: str, title: str, markdown: str, fingerprint: bytes, scan: PageScan, *, logged_in: bool = False
) -> PageSummary:
    size, content_links = measure(markdown)
    words = f"{title}\n{markdown}".lower().split() if size < _SHORT else []
    wording = digest(" ".join(word for word in words if not _VARYING.search(word)).encode()) if words else fingerprint
    host = host_of(url)
    site_links = sum(link != url and host_of(link) == host for link in scan.links)
    return PageSummary(
        *(title, size, content_links, site_links, fingerprint, wording),
        wall=_WALLS.get(scan.wall or ""),
        says_not_found=bool(scan.signs and scan.signs.not_found),
        has_log_out=bool(scan.log_out) or (logged_in and any(map(url_logs_out, scan.links))),
        failed_request=scan.failed_request,
    )


def measure(markdown: str) -> tuple[int, int]:
    """Its size, and the number of its links."""
    pictures = markdown.count("![")
    size = len(_HEADINGS_AND_TARGETS.sub("", markdown).strip()) + pictures * _PICTURE
    return size, max(len(re.findall(_TARGET, markdown)) - pictures, 0)


def error_in(before: PageSummary | None, now: PageSummary) -> str | None:
    """What the page has become, if that is plain from this page alone."""
    if before is None:
        return now.wall or (None if now.size or now.site_links else "empty")
    if not now.size and (before.size or _has_lost_menu(before, now)):
        return "empty"
    if now.failed_request and has_shrunk(before, now):
        return f"short of its data ({now.failed_request})"
    is_retitled = now.title != before.title
    if now.wall and now.wall != before.wall and now.size < _SHORT and (is_retitled or has_shrunk(before, now)):
        return now.wall
    has_collapsed = now.size < before.size / (2 if now.size < (_NOTICE if is_retitled else _FEW_LINES) else 5)
    if is_retitled:
        if has_collapsed:
            return "a short notice"
        return "another page, without the site's links" if _has_lost_menu(before, now) else None
    if has_collapsed and before.size - now.size >= _MIN_LOSS:
        return "a fraction of its text"
    is_bare_list = before.content_links >= _MIN_LIST and now.content_links <= before.content_links / 10
    return "a list without its links" if is_bare_list and has_lost_text(before, now, 1 / 10, at_least=0) else None


def has_shrunk(before: PageSummary, now: PageSummary) -> bool:
    return now.size < before.size / 2


def has_lost_text(before: PageSummary, now: PageSummary, share: float, *, at_least: int = _MIN_LOSS) -> bool:
    return before.size - now.size > max(before.size * share, at_least)


def _has_lost_menu(before: PageSummary, now: PageSummary) -> bool:
    """A web server's default page may keep one link, to its manual."""
    return now.site_links < min(before.site_links / 3, 2)
