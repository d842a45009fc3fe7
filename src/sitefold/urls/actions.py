"""What an address says about the effect of a request for it. This matters only behind a log-in.

No list of verbs is ever whole. So a word that follows a record, as in /servers/2/reboot, is in doubt unless it is known
to show something. extract/controls.py adds what the link itself shows.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

from sitefold.urls.action_words import (
    LOG_OUT,
    MANUALS,
    OBJECTS,
    ORDERS,
    OWN_RECORDS,
    QUALIFIERS,
    VERBS,
    VIEW_PHRASES,
    VIEWS,
    VIEWS_OR_ORDERS,
    folded,
)
from sitefold.urls.parts import path_of
from sitefold.urls.sessions import REDACTED
from sitefold.urls.shapes import parameters_of

# Compiled at their first use, since only a crawl with credentials needs them.
_LOG_OUT = r"(?:^| )(?:do|user|account)?(?:log|sign) ?(?:me )?(?:out|off)(?: |$)"
_END_OF_SESSION = r"(?i)/(?:auth|sessions?|accounts?|users?)/(?:exit|quit|end)/?$"
_ACTION_PARAMETER = r"(?i)action|act|do|op|operation|cmd|command|task|_?method|func|function|veaction|aktion|accion"
_ROUTE_PARAMETER = r"(?i)a|r|mode|route|controller|module|sa|event"
# A site guards with a token what has an effect. Under a common name, such a token is known by its form.
_CSRF_TOKEN = r"""(?ix) (?: \w*nonce | _?[cx]srf\w* | sectok | (?:authenticity_|atl_|security|_xf|__form_|_)token
    | (?:form_|sess|my_post_)key ) = .* | hash=[\da-f]{8} | auth=[\da-f]{40}
    | t=\d+(?:,|%2C)[\da-f]{32} | [\da-f]{32}=1"""
_OTHER_TOKEN = rf"(?i)token=(?!{REDACTED}).{{8,}}"
_RECORD = r"""(?x) \d+ | [\da-fA-F-]{32,36} | (?=\D*\d) (?: [\da-f]{7,} | [A-Z\d]{8,} | (?:[a-z]+_)?[A-Za-z\d]{14,} )
    | [A-Z][A-Z\d]*-[\d-]+ | [a-z]+-(?=\D*\d)[\da-f]{8,} | [^\d.][^.]*\.\d+"""
_DATE = r"/(?:19|20)\d\d/[01]?\d(?:/[0-3]?\d)?(?=/|$)"
_YEAR = r"(?:199|20[0-4])\d"
_ASSET = r"(?i)\.(?:m?js|css|png|jpe?g|gif|svg|webp|avif|ico)$"
_FILE = r"(?i)\.[a-z][a-z\d]{1,4}$"
_SCRIPT = r"(?i)\.(?:php\d?|aspx?|ashx|cgi|pl|jspa?|do|action|cfm|json|html?)$"
_SOURCE_FILE = r"(?<=[^/])/(?:blob|tree|raw|blame|src/(?:branch|commit|tag))/(?!\d+/[^/]*$)[^/]+/.+"
_PROSE = {"a", "an", "the", "your", "our", "is", "are", "not", "how", "why", "what", "when", "of", "and"}
_WORDS_OF_A_TITLE = 4
_MAX_SEGMENTS = 40


class Risk(IntEnum):
    NONE = 0  # followed, unless its link is a control
    DOUBT = 1  # followed only if something says that it shows a page
    ORDER = 2  # never followed


class WordPlace(IntEnum):
    """Where the word stands that may name an action."""

    ALONE = 0  # /cache/flush
    BEFORE_RECORD = 1  # /servers/reboot/2 or /reboot.php?id=2
    AFTER_NAME = 2  # /servers/mail/reboot
    AFTER_RECORD = 3  # /servers/2/reboot
    PARAMETER = 4  # ?action=reboot


class AddressRisk(NamedTuple):
    risk: Risk = Risk.NONE
    name: str = ""  # the part of the address that may name an action; empty if none can
    place: WordPlace = WordPlace.ALONE
    record: str = ""  # the path up to the record, if the name follows one


def url_logs_out(url: str) -> bool:
    """/logout, /users/sign_out, /sair and ?action=logoff, but not /blog-outline or /how-to-sign-out-of-mail."""
    path = path_of(url)
    if re.search(_ASSET, path) or is_in_reference(url):
        return False
    if re.search(_END_OF_SESSION, path):
        return True
    names = [re.sub(_SCRIPT, "", segment.partition(";")[0]) for segment in path.split("/")]
    names += [part for pair in parameters_of(url) for part in re.split("(?i)[=/]|%2F", pair)]
    return any(len(words := words_of(name)) <= _WORDS_OF_A_TITLE and words_log_out(words) for name in names)


def is_in_reference(url: str) -> bool:
    """As /docs/cli/logout is. One such folder is not enough, since an application may be installed in /wiki/."""
    folders = path_of(url).lower().rstrip("/").split("/")[-3:-1]
    return len(folders) == 2 and MANUALS.issuperset(folders) and "?" not in url


def follows_record(url: str) -> bool:
    """Does its path go on after its last record, as /messages/4/read does?"""
    is_record = [bool(re.fullmatch(_RECORD, each)) for each in re.sub(_DATE, "", path_of(url)).strip("/").split("/")]
    return any(is_record) and not is_record[-1]


def words_log_out(words: list[str]) -> bool:
    return "".join(words) in LOG_OUT or bool(re.search(_LOG_OUT, " ".join(words)))


@lru_cache(4096)
def read_address(url: str) -> AddressRisk:
    """Its riskiest part. Of equals, a parameter comes first, and then the last part of the path."""
    pairs = parameters_of(url)
    path = path_of(url)
    if any(re.fullmatch(_CSRF_TOKEN, pair) for pair in pairs):
        return AddressRisk(Risk.ORDER, "token", WordPlace.PARAMETER)
    has_record = any(_names_record(pair) for pair in pairs if not pair.startswith(("page=", "start=")))
    readings = [reading for pair in pairs if (reading := _read_parameter(pair, len(pairs) > 1, has_record))]
    if not re.search(_ASSET, path):
        readings += reversed(list(_read_path(path, pairs)))
    riskiest = max(readings, key=lambda reading: reading.risk, default=AddressRisk())
    if not riskiest.risk and riskiest.name and any(re.fullmatch(_OTHER_TOKEN, pair) for pair in pairs):
        return riskiest._replace(risk=Risk.DOUBT)
    return riskiest


def words_of(name: str) -> list[str]:
    """Of `delete_post`, `deletePost`, `deletepost` or `Delete this post`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unquote_plus(name[:300]))
    words = re.findall(r"[^\W_]+", folded(spaced))
    first = words[0] if words else ""
    for cut in range(3, min(len(first) - 2, 12)):
        if first[:cut] in VERBS and first[cut:].removesuffix("s") in OBJECTS and first not in VIEWS:
            return [first[:cut], first[cut:], *words[1:]]
    return words


def shows_something(words: list[str]) -> bool:
    """As `history`, `comments`, `time-entries` and `view-source` do, but not `sync-users`."""
    if not words or "-".join(words) in VIEW_PHRASES:
        return True
    if gives_order(words) or words[-1] in ORDERS:
        return False
    last = words[-1]
    is_noun = last in VIEWS or _is_plural(last) or bool(re.fullmatch(r".{4,}(?:ing|ity|ship|logy)", last))
    return is_noun or words[0].startswith(("view", "show", "list", "get", "display"))


def gives_order(words: list[str]) -> bool:
    """`send-reminder` and "Konto löschen" do. "Add a printer" and `delete-key-is-stuck` are titles."""
    if words[:2] == ["mark", "as"]:
        return True
    if not words or len(words) > _WORDS_OF_A_TITLE + 1 or not _PROSE.isdisjoint(words):
        return False
    return (words[0] in VERBS or (len(words) <= 3 and words[-1] in ORDERS)) and "-".join(words) not in VIEW_PHRASES


def may_be_title(name: str) -> bool:
    """Several words that are joined as in a slug, and are no order."""
    words = words_of(name)
    return _has_spaces(name) or (len(words) > 1 and "-" in name and not gives_order(words))


def _has_spaces(name: str) -> bool:
    """A site's own routes have none."""
    return "+" in name or "%20" in name


def _is_plural(word: str) -> bool:
    return len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us")) and word not in VERBS


def _read_parameter(pair: str, has_others: bool, has_record: bool) -> AddressRisk | None:
    name, _, value = pair.partition("=")
    is_action = re.fullmatch(_ACTION_PARAMETER, name)
    if not (is_action or re.fullmatch(_ROUTE_PARAMETER, name)):
        words = words_of(name)
        has_object = len(words) > 1 and words[-1].removesuffix("s") in OBJECTS
        if gives_order(words) and (words[0] in ORDERS or has_object):  # ?delete=5 or ?add-to-cart=5
            return AddressRisk(Risk.ORDER, name, WordPlace.PARAMETER)
        is_verb = len(words) == 1 and words[0] in VERBS and words[0] not in ("start", "stop")  # those two page a list
        return AddressRisk(Risk.DOUBT, name, WordPlace.BEFORE_RECORD) if is_verb else None
    last = unquote(value).rpartition("/")[2]
    words = words_of(last)
    if not ORDERS.isdisjoint(words_of(unquote(value))) or (is_action and gives_order(words)):
        return AddressRisk(Risk.ORDER, last, WordPlace.PARAMETER)
    if shows_something(words) or last.isdigit():
        return None
    is_doubtful = gives_order(words) or (is_action and has_others) or (name in ("mode", "sa") and has_record)
    return AddressRisk(Risk.DOUBT if is_doubtful else Risk.NONE, last, WordPlace.PARAMETER)


def _read_path(path: str, pairs: list[str]) -> Iterator[AddressRisk]:
    """One for each part that may name an action, from left to right."""
    is_static = bool(re.search(r"(?i)\.html?$", path)) and not pairs
    path = re.sub(
        _DATE, "/blog/doc", re.sub(_SOURCE_FILE, "", re.sub(";[^/]*", "", path))
    )  # a post's date is no record
    segments = [re.sub(_SCRIPT, "", each) for each in path.split("/")[-_MAX_SEGMENTS:] if each not in ("", "-")]
    is_record = [bool(re.fullmatch(_RECORD, segment)) for segment in segments]
    in_manual = False
    for n, name in enumerate(segments):
        before = segments[max(n - 2, 0) : n]
        in_manual |= bool(before) and before[-1].lower() in MANUALS
        is_last = n == len(segments) - 1
        is_after_record = n > 0 and is_record[n - 1]
        words = words_of(name)
        is_view = _shows_part_of_record(words) if is_after_record and is_last else shows_something(words)
        if is_record[n] or is_view or _has_spaces(name) or re.search(_FILE, name):
            continue
        if is_after_record and (is_last or not is_record[n + 1] or gives_order(words)):
            # A year or a manual's version looks like a record.
            is_sure = not (is_static or re.fullmatch(_YEAR, before[-1]) or (in_manual and len(before[-1]) < 3))
            reading = _after_record(name, words, is_sure=is_sure, is_topic=in_manual or is_static)
            yield reading._replace(record="/".join(["", *segments[:n]]))
        elif (is_last and any(map(_names_record, pairs))) or (not is_last and is_record[n + 1]):
            yield AddressRisk(_risk_of(name, words, before, Risk.ORDER), name, WordPlace.BEFORE_RECORD)
        elif is_static or (in_manual and not (pairs or any(is_record[:n]) or _acts_on_wiki_page(words, before))):
            continue
        elif any(is_record[:n]) and not in_manual and gives_order(words):
            yield AddressRisk(Risk.DOUBT, name, WordPlace.PARAMETER)
        elif is_last and len(before) == 2 and (_is_plural(before[0].lower()) or re.search(r"\d", before[1])):
            risk = Risk.DOUBT if gives_order(words) else Risk.NONE
            yield AddressRisk(risk, name, WordPlace.AFTER_NAME, "/".join(["", *segments[:n]]))
        elif (risk := _risk_of(name, words, before, Risk.DOUBT)) or is_last:
            yield AddressRisk(risk, name)


def _shows_part_of_record(words: list[str]) -> bool:
    """Stricter than `shows_something`: the first word must be known too."""
    if len(words) < 2 or "-".join(words) in VIEW_PHRASES:
        return shows_something(words) and (len(words) != 1 or words[0] not in VIEWS_OR_ORDERS)
    return shows_something(words) and (shows_something(words[:1]) or words[0] in QUALIFIERS or words[0] in OBJECTS)


def _acts_on_wiki_page(words: list[str], before: list[str]) -> bool:
    """/wiki/Mill/delete does, and /wiki/Delete is a page."""
    return len(before) == 2 and before[0].lower() == "wiki" and len(words) == 1 and words[0] in ORDERS


def _after_record(name: str, words: list[str], *, is_sure: bool, is_topic: bool) -> AddressRisk:
    if len(words) == 1 and words[0] in ORDERS:
        return AddressRisk(Risk.ORDER, name, WordPlace.AFTER_RECORD)
    if is_sure:
        is_title = len(words) >= _WORDS_OF_A_TITLE and may_be_title(name)
        return AddressRisk(Risk.NONE if is_title else Risk.DOUBT, name, WordPlace.AFTER_RECORD)
    return AddressRisk(Risk.DOUBT if gives_order(words) and not is_topic else Risk.NONE, name, WordPlace.AFTER_NAME)


def _risk_of(name: str, words: list[str], before: list[str], of_an_order: Risk) -> Risk:
    """Of a word that follows no record. `add-users` may be a title, as `addUsers` and `add-to-cart` are not."""
    if not gives_order(words):
        return Risk.NONE
    is_about_user = not OWN_RECORDS.isdisjoint(map(str.lower, before))
    has_object = len(words) == 1 or "-" not in name or words[-1].removesuffix("s") in OBJECTS
    if has_object and not ORDERS.isdisjoint(words):
        return Risk.ORDER if is_about_user else of_an_order
    if has_object and is_about_user and of_an_order is Risk.ORDER:
        return Risk.ORDER
    is_command = has_object and (len(words) > 1 or of_an_order is Risk.ORDER)
    return Risk.DOUBT if is_about_user or is_command else Risk.NONE


def _names_record(pair: str) -> bool:
    name, _, value = pair.partition("=")
    return bool(re.fullmatch(_RECORD, value) or re.search(r"(?i)id$|^(?:name|key|title|file|path)$", name))
