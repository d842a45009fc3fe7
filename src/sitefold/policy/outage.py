"""Is what a run has brought a change of the site, or an outage? Only final facts count, never their order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from sitefold.events import Failed, Moved, Reason, Skipped
from sitefold.model.records import Ending
from sitefold.policy.error_pages import PageSummary, error_in, has_shrunk, is_bare_notice, is_replaced

_MIN_PAGES = 3
_MIN_SHARE = 1 / 3
_REFUSALS = (Reason.NOT_FOUND, Reason.FORBIDDEN, Reason.HTTP_ERROR)  # nothing answers 410 by accident
_ALIKE = "the same as other pages"


class Comparison(NamedTuple):
    """A URL whose reply is not that of the last run."""

    url: str
    is_linked: bool  # in this run, from a start URL or a sitemap
    before: PageSummary | None
    now: PageSummary | None  # after a redirect, of the page that it leads to
    ending: Ending | None = None
    target: str | None = None  # the end of its redirects
    is_new_start: bool = False  # a new page that the only start URL redirects to


class HostCounts(NamedTuple):
    linked: int  # pages of the last run that are still linked, and have answered
    pages: int  # that this run has had, new ones included


class HostVerdict(NamedTuple):
    errors: dict[str, str]  # by URL, what it has become; these keep their earlier reply
    outage: str | None  # if there is one, all the host's URLs do


def judge(comparisons: Sequence[Comparison], counts: HostCounts) -> HostVerdict:
    """For one host."""
    errors = {each.url: error for each in comparisons if (error := _error_of(each))}
    refusals = {each.url: refusal for each in comparisons if (refusal := _refusal_of(each))}
    usual_refusal = _commonest(refusals.values())  # an outage gives every page the same one
    doubts = {url: refusal for url, refusal in refusals.items() if refusal == usual_refusal}

    weak_signs = {each.url: "a bare notice" for each in comparisons if _shows(each, is_bare_notice)}
    for group in _groups_now_alike(comparisons):
        for each in group:
            doubts[each.url] = "a redirect to one place" if each.ending else _ALIKE
            if not each.ending and _shows(each, has_shrunk):
                weak_signs.setdefault(each.url, _ALIKE)
    # A section that was really removed may show these too, but is no longer linked.
    linked = {each.url for each in comparisons if each.is_linked}
    if not linked.isdisjoint(errors | weak_signs):
        errors = weak_signs | errors
    doubts |= errors

    linked_doubts = len(linked.intersection(doubts))
    is_widespread = linked_doubts > 0 and linked_doubts >= counts.linked * _MIN_SHARE
    if len(doubts) >= _MIN_PAGES and (is_widespread or counts.pages <= 1):
        return HostVerdict(errors, f"{len(doubts):,} pages went wrong, and most are now {_commonest(doubts.values())}")
    at_start = next((errors[each.url] for each in comparisons if each.is_new_start and each.url in errors), None)
    return HostVerdict(errors, at_start and f"the page that the start URL leads to is {at_start}")


def is_worth_asking_again(comparison: Comparison) -> bool:
    """On resuming. The run may have stopped in an outage, before it had seen enough to tell."""
    return bool(comparison.ending) or _shows(comparison, is_replaced)


def refusal_to_replace(files: int, unanswered: int, unseen: int) -> str | None:
    """Of an earlier crawl's `files`, some gave no page in the new crawl, which may be why it has not seen others."""
    if unanswered and unanswered + unseen >= files * _MIN_SHARE:
        return f"{unanswered + unseen:,} of {files:,} pages could not be had"
    return None


def _commonest(causes: Iterable[str]) -> str:
    counts = Counter(sorted(causes))
    return max(counts, key=counts.__getitem__, default="")


def _error_of(each: Comparison) -> str | None:
    if isinstance(each.ending, Failed) and each.ending.reason == Reason.OUTAGE:
        return "held back"
    if not each.now or not (each.before or each.is_new_start):
        return None
    error = error_in(each.before, each.now)
    return f"a redirect to {error}" if each.ending and error and error != "empty" else error


def _shows(each: Comparison, sign: Callable[[PageSummary, PageSummary], bool]) -> bool:
    return bool(each.before and each.now and sign(each.before, each.now))


def _refusal_of(each: Comparison) -> str | None:
    if isinstance(each.ending, Failed) and each.ending.reason in _REFUSALS:
        return f"answered with status {each.ending.status}"
    if isinstance(each.ending, Skipped):
        return "something that is not a page"
    return None


def _groups_now_alike(comparisons: Sequence[Comparison]) -> Iterator[list[Comparison]]:
    keys: list[Callable[[PageSummary], Hashable]] = [lambda page: page.fingerprint, lambda page: page.wording]
    for key in keys:
        groups: dict[Hashable, list[Comparison]] = defaultdict(list)
        for each in comparisons:
            if each.now or isinstance(each.ending, Moved):
                groups[key(each.now) if each.now else _place_of(each)].append(each)
        for shared, group in groups.items():
            if len({key(each.before) for each in group if each.before}) > 1:
                targets = {each.target for each in group}
                # Not the page itself that the others have become.
                yield [each for each in group if each.before and key(each.before) != shared and each.url not in targets]


def _place_of(redirect: Comparison) -> str:
    """A log-in page is told in its query where to return to."""
    target = redirect.target or ""
    place, _, query = target.partition("?")
    return place if urlsplit(unquote(redirect.url)).path in unquote(query) else target
