"""What a crawl with credentials may ask for. urls/actions.py reads the address, and extract/controls.py the link."""

import re
from collections.abc import Iterable

from sitefold.model.records import Look
from sitefold.urls.actions import Risk, WordPlace, gives_order, may_be_title, read_address, url_logs_out, words_of
from sitefold.urls.parts import path_of


def may_change_site(url: str, look: Look, include: Iterable[re.Pattern[str]]) -> bool:
    """An --include counts only if it spells the word in doubt: `/projects/` must not admit /projects/5/archive."""
    address = read_address(url)
    risk = max(address.risk, Risk.DOUBT if look is Look.CONTROL else Risk.NONE)
    if risk is Risk.NONE or (risk is Risk.DOUBT and look is Look.PAGE):
        return False
    word = rf"(?<![^\W_]){re.escape(address.name)}(?![^\W_])"
    return not (address.name and any(each.search(url) and re.search(word, each.pattern) for each in include))


def look_of_redirect(url: str, target: str) -> Look:
    """A site may add a record's title or its first tab to the address, as from /t/12 to /t/12/flour."""
    address = read_address(target)
    is_same_record = address.record == path_of(url).rstrip("/") and not gives_order(words_of(address.name))
    is_page = address.place is WordPlace.AFTER_RECORD and (is_same_record or may_be_title(address.name))
    return Look.PAGE if is_page else Look.PLAIN


def may_load(url: str, *, posts: bool = False) -> bool:
    """For what is no page, such as a script's data or a sitemap: GET all but an order, and POST to nothing in doubt."""
    address = read_address(url)
    is_order = gives_order(words_of(address.name))
    if posts:
        return not (url_logs_out(url) or is_order or (address.risk and address.place is WordPlace.AFTER_RECORD))
    return not (url_logs_out(url) or (is_order and address.risk))
