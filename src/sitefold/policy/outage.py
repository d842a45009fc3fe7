"""Is what a run has brought a change of the site, or an outage? Only final facts count, never their order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from sitefold.events import Failed, Moved, Reason, Skipped
from sitefold.model.blobs import digest
from sitefold.model.records import Ending
from sitefold.policy.error_pages import PageSummary, error_in, has_lost_text
from sitefold.policy.holding import Hold, has_lasted, held_again

_MIN_PAGES = 3
_MIN_SHARE = 1 / 3
_MIN_TEASER_SHARE = 1 / 10  # much of a site for subscribers may be free
_REFUSALS = (Reason.NOT_FOUND, Reason.FORBIDDEN, Reason.HTTP_ERROR)  # nothing answers 410 by accident
_ALIKE = "the same as other pages"
_ONE_PLACE = "a redirect to one place"
_LOGGED_OUT = "without the link to log out"


class Comparison(NamedTuple):
    """A URL whose reply is not that of the last run."""

    url: str
    is_linked: bool  # in this run, from a start URL or a sitemap
    before: PageSummary | None
    now: PageSummary | None  # after a redirect, of the page that it leads to
    ending: Ending | None = None
    target: str | None = None  # the end of its redirects
    is_target_known: bool = False  # the last run had that page
    is_new_start: bool = False  # a new page that the only start URL redirects to, or shows in place of a redirect
    was_picture: bool = False


class HostFacts(NamedTuple):
    linked: int  # pages of the last run that are still linked, and have answered
    pages: int  # that this run has had, new ones included
    logged_in: bool = False
    has_lost_sitemap: bool = False  # one that listed pages in the last run lists none
    # The pages that the last run reached by way of the given ones, and that nothing links to now.
    pages_below: Callable[[Collection[str]], set[str]] = lambda _: set()


class HostVerdict(NamedTuple):
    errors: dict[str, str]  # by URL, what it has become; these keep their earlier reply
    outage: str | None  # if there is one, all the host's URLs do
    holds: dict[str, Hold]  # what to remember of the URLs that went wrong
    is_for_user: bool = False  # no length of time makes this outage a change


def judge(comparisons: Sequence[Comparison], host: HostFacts, holds: Mapping[str, Hold], now: float) -> HostVerdict:
    """For one host. `holds` are those of earlier runs: a change that has lasted is real, and no evidence any more."""
    verdict = _WhatWentWrong(comparisons, host, holds).verdict(now)
    if verdict.is_for_user:
        return verdict
    lasted = {
        each.url
        for each in comparisons
        if (hold := verdict.holds.get(each.url))
        and has_lasted(hold, now, in_outage=bool(verdict.outage))
        and not (host.logged_in and _asks_to_log_in(each))
    }
    if not lasted:
        return verdict
    others = [each for each in comparisons if each.url not in lasted]
    return _WhatWentWrong(others, host, holds).verdict(now)._replace(holds=verdict.holds)


def looks_worse(comparison: Comparison) -> bool:
    """Could it be part of an outage? A run that has stopped may not have seen enough to tell."""
    before, now = comparison.before, comparison.now
    if comparison.ending or not (before and now):
        return bool(comparison.ending)
    is_other = now.title != before.title or before.has_log_out > now.has_log_out
    return is_other or has_lost_text(before, now, 1 / 3) or bool(error_in(before, now))


def refusal_to_replace(files: int, unanswered: int, unseen: int, *, may_be_logged_out: bool = False) -> str | None:
    """Of an earlier crawl's `files`, some gave no page in the new crawl, which may be why it has not seen others."""
    if (unanswered or may_be_logged_out) and unanswered + unseen >= max(files * _MIN_SHARE, 1):
        return f"{unanswered + unseen:,} of {files:,} pages could not be had"
    return None


def refusal_to_replace_unknown(files: int, pages: int) -> str | None:
    """For `files` whose state is lost, so that only their number can be compared with the new crawl's `pages`."""
    return f"one page would replace {files:,} files" if pages == 1 and files >= _MIN_PAGES else None


class _WhatWentWrong:
    """What went wrong on one host. Each dict maps a URL to what it has become."""

    def __init__(self, comparisons: Sequence[Comparison], host: HostFacts, holds: Mapping[str, Hold]) -> None:
        self._host = host
        self._holds = holds
        self._all = {each.url: each for each in comparisons}
        self._pages = pages = [each for each in comparisons if not each.was_picture]

        self._errors = _errors(pages)
        if host.logged_in:
            self._errors |= {
                each.url: "a redirect to sign on" for each in pages if not each.now and _asks_to_log_in(each)
            }
        self._alike = {each.url: _ONE_PLACE if each.ending else _ALIKE for each in _now_alike(pages)}
        self._cut_short = {each.url: "cut short" for each in pages if _is_cut_short(each, logged_in=host.logged_in)}
        refusals = {each.url: refusal for each in pages if (refusal := _refusal_of(each))}
        usual_refusal = _commonest(refusals.values())  # an outage gives every page the same one
        refused = {url: refusal for url, refusal in refusals.items() if refusal == usual_refusal}
        self._wrong = refused | self._cut_short | self._alike | self._errors

        is_log_in_shown = any(each.now and each.now.has_log_out for each in pages if each.url not in self._errors)
        self._may_be_logged_out = may_be_logged_out = host.logged_in and not is_log_in_shown
        self._logged_out = {each.url: _LOGGED_OUT for each in pages if may_be_logged_out and _has_lost_log_out(each)}

        # A page that nothing links to was probably removed, unless its link has gone with what went wrong.
        linked = {each.url for each in comparisons if each.is_linked}
        failed = [each.url for each in pages if each.is_linked and (each.url in self._wrong or _is_unanswered(each))]
        self._below = host.pages_below(failed)
        may_hide_links = may_be_logged_out or host.has_lost_sitemap
        self._linked = linked | {url for url in self._all if may_hide_links or url in self._below or url in holds}
        self._linked_pages = host.linked + sum(each.url in self._linked and not each.is_linked for each in pages)

    def verdict(self, now: float) -> HostVerdict:
        errors = self._held_one_by_one()
        outage = self._outage(errors)
        doubted = self._wrong | errors if outage else errors
        holds = {url: held_again(self._holds.get(url), _reply_digest(self._all[url]), now) for url in doubted}
        if not outage:
            return HostVerdict(errors, None, holds)
        if self._host.logged_in:  # it does not come back until someone renews it
            return HostVerdict(errors, f"{outage}; the log-in may have expired", holds, is_for_user=True)
        # One text for most pages is never what each of them says.
        blank = sum(each.url in self._alike or _is_blank(each) for each in self._pages if each.url in self._wrong)
        return HostVerdict(errors, outage, holds, is_for_user=self._host.pages <= 1 or blank > self._linked_pages / 2)

    def _held_one_by_one(self) -> dict[str, str]:
        errors = self._errors
        if self._linked.isdisjoint(errors):  # a section that was really removed may show a notice for all its pages
            errors = {url: errors[url] for url in errors if not _looks_removed(self._all[url], url in self._alike)}
        missing = {each.url: "not found" for each in self._pages if _is_not_found(each)}
        lost = {url: "not found" for url, each in self._all.items() if each.was_picture and _is_not_found(each)}
        gone = self._if_several(missing | self._alike, or_alone=bool(self._below) or self._may_be_logged_out)
        gone |= self._if_several(lost, or_alone=bool(gone))  # one may well go with its page
        is_halved = any(_is_cut_short(self._all[url], logged_in=False) for url in self._cut_short)
        teasers = self._if_several(self._cut_short, or_alone=is_halved) if self._host.logged_in else {}
        pictures = [url for url, each in self._all.items() if each.was_picture and each.now and not each.ending]
        return self._logged_out | teasers | gone | errors | dict.fromkeys(pictures, "a page instead of a picture")

    def _if_several(self, signs: dict[str, str], *, or_alone: bool) -> dict[str, str]:
        """One linked page may well go, merge with another or be shortened. Several in one night are in doubt."""
        linked = {url: sign for url, sign in signs.items() if url in self._linked}
        return {url: sign for url, sign in linked.items() if or_alone or len(linked) > 1 or url in self._holds}

    def _outage(self, errors: dict[str, str]) -> str | None:
        wrong = self._logged_out | self._wrong
        is_widespread = len(self._linked.intersection(wrong)) >= max(self._linked_pages * _MIN_SHARE, 1)
        is_down = len(wrong) >= _MIN_PAGES and (is_widespread or self._host.pages <= 1)
        has_teasers = len(self._cut_short) >= max(self._linked_pages * _MIN_TEASER_SHARE, _MIN_PAGES)
        is_logged_out = 0 < len(self._wrong) < len(wrong)  # pages that are otherwise sound show it too
        if is_down or is_logged_out or (has_teasers and self._host.logged_in):
            return f"{len(wrong):,} pages went wrong, and most are now {_commonest(wrong.values())}"
        at_start = next((error for url, error in errors.items() if self._all[url].is_new_start), None)
        return at_start and f"the page that the start URL leads to is {at_start}"


def _commonest(causes: Iterable[str]) -> str:
    counts = Counter(sorted(causes))
    return max(counts, key=counts.__getitem__, default="")


def _errors(comparisons: Sequence[Comparison]) -> dict[str, str]:
    """What is plain from each URL alone. A redirect to a page of the site is as good as that page."""
    errors = {each.url: error for each in comparisons if (error := _error_of(each))}
    return errors | {
        each.url: f"a redirect to {errors[each.target]}"
        for each in comparisons
        if each.is_target_known and each.target in errors
    }


def _error_of(each: Comparison) -> str | None:
    if isinstance(each.ending, Failed) and each.ending.reason == Reason.OUTAGE:
        return "held back"
    if not each.now or not (each.before or each.is_new_start) or (each.is_target_known and not each.now.wall):
        return None
    error = error_in(each.before, each.now)
    return f"a redirect to {error}" if each.ending and error and error != "empty" else error


def _refusal_of(each: Comparison) -> str | None:
    if isinstance(each.ending, Failed) and each.ending.reason in _REFUSALS:
        return f"answered with status {each.ending.status}"
    if isinstance(each.ending, Skipped):
        return "something that is not a page"
    return None


def _is_not_found(each: Comparison) -> bool:
    return isinstance(each.ending, Failed) and each.ending.reason == Reason.NOT_FOUND


def _is_unanswered(each: Comparison) -> bool:
    """It gave no page, and did not say that this is for good."""
    if isinstance(each.ending, Moved):
        return not each.ending.permanent
    return each.ending is not None and each.ending.reason != Reason.GONE


def _is_cut_short(each: Comparison, *, logged_in: bool) -> bool:
    """As an article is for a reader without a subscription."""
    before, now = each.before, each.now
    if each.ending or not (before and now) or now.title != before.title:
        return False
    return has_lost_text(before, now, 1 / 3 if logged_in else 1 / 2)


def _has_lost_log_out(each: Comparison) -> bool:
    before, now = each.before, each.now
    return bool(before and now and before.has_log_out > now.has_log_out)


def _asks_to_log_in(each: Comparison) -> bool:
    if each.now:
        return bool(each.now.wall)
    return each.target is not None and _place_of(each) != each.target


def _is_blank(each: Comparison) -> bool:
    return bool(each.now and (each.now.wall or not each.now.size))


def _looks_removed(each: Comparison, is_alike: bool) -> bool:
    return bool(each.now and not _is_blank(each) and (is_alike or each.now.says_not_found))


def _reply_digest(each: Comparison) -> bytes:
    """Equal for two nights on which the URL has gone wrong in the same way."""
    if each.now:
        return each.now.wording
    return digest((_refusal_of(each) or _place_of(each)).encode())


def _now_alike(comparisons: Sequence[Comparison]) -> Iterator[Comparison]:
    """Pages that differed, and now show one text or redirect to one place."""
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
                others = [each for each in group if each.url not in targets]
                yield from (each for each in others if each.before and key(each.before) != shared)


def _place_of(redirect: Comparison) -> str:
    """A log-in page is told in its query where to return to."""
    target = redirect.target or ""
    place, _, query = target.partition("?")
    return place if urlsplit(unquote(redirect.url)).path in unquote(query) else target
