"""Compare a run with the last one before any file changes, and take back what looks like an outage."""

import time
from collections.abc import Awaitable, Callable, Iterable, Iterator

from sitefold.events import Event, Failed, Moved, Reason, Skipped
from sitefold.model.pages import Converted, ParsePage
from sitefold.model.records import Discovery, Source, State, UrlRecord
from sitefold.policy.error_pages import measure
from sitefold.policy.holding import Hold, has_lasted, held_again
from sitefold.policy.junk import junk_ending
from sitefold.policy.outage import (
    Comparison,
    HostVerdict,
    judge,
    looks_worse,
    refusal_to_replace,
    refusal_to_replace_unknown,
)
from sitefold.policy.redirects import MAX_REDIRECTS
from sitefold.store import Store
from sitefold.store.earlier import Difference
from sitefold.store.runs import RunTable

Convert = Callable[[ParsePage], Awaitable[Converted | None]]


class Review:
    def __init__(self, store: Store, emit: Callable[[Event], None], *, accept_changes: bool) -> None:
        self._store = store
        self._earlier = store.earlier
        self._emit = emit
        self._accept_changes = accept_changes

    async def hold_back_errors(self, convert: Convert) -> bool:
        """Give each URL that has turned into an error its earlier reply again. Return whether there was any."""
        by_host = self._comparisons()
        for comparisons in by_host.values():
            comparisons[:] = [await self._converted_alike(each, convert) for each in comparisons]
        return self._apply(self._verdicts(by_host))

    def finish(self) -> None:
        """This run becomes the one that the next is compared with."""
        self._earlier.drop()
        self._store.holds.forget_answered()
        self._store.run.listing_sitemaps = self._store.run.count_listing_sitemaps()

    def prepare_to_resume(self) -> bool:
        """Take back what a stopped refresh has seen of an outage. Return False if it has to begin again."""
        store = self._store
        if self._earlier.hold_whole_crawl():
            return True
        verdicts = list(self._verdicts(self._comparisons()))
        if store.run.outage or any(verdict.outage for _, _, verdict in verdicts):
            self._apply(verdicts)
            store.run.outage = None
            store.replies.delete_unused()
            return False
        for _, comparisons, verdict in verdicts:
            for each in comparisons:
                if each.url in verdict.errors or looks_worse(each):
                    self._ask_again(each)
        return True

    def replace_crawl(self) -> bool:
        """Let this crawl take the place of the one that was moved aside, or else bring that back and return False."""
        store = self._store
        unanswered = self._earlier.unanswered_urls()
        unseen = self._earlier.unseen_urls()
        is_same_crawl = self._is_same_crawl()
        may_be_logged_out = is_same_crawl and self._may_be_logged_out()
        pages = store.reports.count_outcomes()["saved"]
        outage = store.run.outage
        if not (outage or self._accept_changes):
            files = self._earlier.count_files()
            outage = refusal_to_replace(files, len(unanswered), len(unseen), may_be_logged_out=may_be_logged_out)
            if not files:
                outage = refusal_to_replace_unknown(self._earlier.count_orphans(), pages)
        has_pages = pages > 0
        if has_pages and not outage:
            if not self._accept_changes:
                self._carry_over(unseen, all_of_them=may_be_logged_out or (is_same_crawl and self._has_lost_sitemap()))
                refused = self._earlier.refused_urls(with_old_news=True) if is_same_crawl else {}
                for url in [*unanswered, *(url for url, reason in refused.items() if reason != Reason.NOT_FOUND)]:
                    self._earlier.restore_reply(url)
            self._earlier.discard_crawl()
            return True

        starts = [record for url in store.reports.start_urls_and_targets() if (record := store.urls.record(url))]
        failures = [each.ending for each in starts if each.ending and not isinstance(each.ending, Moved)]
        failures = [failure for failure in failures if failure.reason != Reason.NOT_SAVED]
        is_down = not has_pages and any(failure.reason != Reason.OUTAGE for failure in failures)
        outage = outage or "the new crawl has no page"
        self._earlier.restore_crawl()
        store.run.outage = None if is_down else outage
        store.run.not_replaced = True
        # The library's `errors` and the summary read the state, so it has to tell.
        for failure in failures or [Failed(each.url, Reason.OUTAGE, outage) for each in starts[:1]]:
            if not store.urls.record(failure.url):
                store.urls.insert([UrlRecord(failure.url, State.DONE, Discovery())])
            store.urls.end(failure)
        return False

    def _carry_over(self, unseen: list[str], *, all_of_them: bool) -> None:
        """Keep the earlier pages that the new crawl may have missed only because the way to them failed."""
        store, earlier, now = self._store, self._earlier, time.time()
        cut_off = earlier.behind_failed_aliases()
        refused = earlier.refused_urls(with_old_news=bool(store.run.logged_in))
        cut_off |= earlier.pages_below([*cut_off, *earlier.unanswered_urls(), *refused])
        holds = store.holds.all()
        for url in unseen:
            hold = holds.get(url)
            if url in cut_off or (not has_lasted(hold, now, in_outage=False) if hold else all_of_them):
                store.urls.insert([UrlRecord(url, State.DONE, Discovery(Source.EARLIER_RUN))])
                store.holds.put(url, held_again(hold, b"", now))
                earlier.restore_reply(url)
                self._fail(Failed(url, Reason.OUTAGE, "what linked to it could not be had", passing=True))

    def _is_same_crawl(self) -> bool:
        """Otherwise the user has asked for other pages."""
        run, earlier = self._store.run, self._earlier
        has_dropped_log_in = earlier.run_value(RunTable.logged_in) and not run.logged_in
        has_same_rules = run.rules == earlier.run_value(RunTable.rules)
        return has_same_rules and run.start_urls == earlier.run_value(RunTable.start_urls) and not has_dropped_log_in

    def _may_be_logged_out(self) -> bool:
        if not self._store.run.logged_in:
            return False
        starts = map(self._earlier.latest_summary, self._store.reports.start_urls_and_targets())
        return not any(page and page.has_log_out for page in starts)

    def _has_lost_sitemap(self) -> bool:
        return self._store.run.count_listing_sitemaps() < self._earlier.run_value(RunTable.listing_sitemaps)

    def _comparisons(self) -> dict[str, list[Comparison]]:
        """By host."""
        if self._accept_changes or not self._earlier.exist() or not (by_host := self._earlier.differences()):
            return {}
        also_linked = self._earlier.behind_failed_aliases()
        return {
            host: [
                self._compare(each, is_linked=each.is_linked or each.url in also_linked)
                for each in differences
                if not self._is_same_junk(each)
            ]
            for host, differences in by_host.items()
        }

    def _is_same_junk(self, difference: Difference) -> bool:
        """Junk keeps its last good reply however long it lasts, so it is news only once."""
        record = self._store.urls.record(difference.url) if difference.earlier_reason else None
        ending = junk_ending(record) if record else None
        return ending is not None and ending.reason == difference.earlier_reason

    def _compare(self, difference: Difference, *, is_linked: bool) -> Comparison:
        url, earlier = difference.url, self._earlier
        record = self._store.urls.record(url)
        ending = record.ending if record else None
        target = self._end_of_redirects(ending.to) if isinstance(ending, Moved) else None
        start_urls = self._store.run.start_urls
        is_new_start = not difference.earlier_kind and len(start_urls) == 1
        return Comparison(
            url,
            is_linked,
            before=earlier.summary(earlier.start_page(start_urls[0]) if is_new_start else url),
            now=earlier.latest_summary(target or url),
            ending=ending,
            target=target,
            is_target_known=target is not None and earlier.has_url(target),
            is_new_start=is_new_start,
            was_picture=difference.earlier_kind == "picture",
        )

    async def _converted_alike(self, comparison: Comparison, convert: Convert) -> Comparison:
        """A page may have less text only because the options, the templates or the release have changed."""
        before = comparison.before
        task = self._earlier.parse_task(comparison.url) if looks_worse(comparison) else None
        if not (before and task and (page := await convert(task))):
            return comparison
        size, links = measure(page.markdown.decode())
        return comparison._replace(before=before._replace(title=page.title, size=size, content_links=links))

    def _verdicts(self, by_host: dict[str, list[Comparison]]) -> Iterator[tuple[str, list[Comparison], HostVerdict]]:
        if not by_host:
            return
        store = self._store
        counts, holds, start_failed = self._earlier.counts(), store.holds.all(), store.urls.has_failed_start()
        for host, comparisons in by_host.items():
            facts = counts[host]._replace(
                logged_in=bool(store.run.logged_in),
                has_lost_sitemap=self._has_lost_sitemap(),
                pages_below=self._earlier.pages_below,
            )
            # After a failed start no file is removed, and the exit status says so.
            evidence = [each for each in comparisons if not (start_failed and _is_refusal(each))]
            yield host, comparisons, judge(evidence, facts, holds, time.time())

    def _end_of_redirects(self, url: str) -> str:
        for _ in range(MAX_REDIRECTS):
            record = self._store.urls.record(url)
            if not (record and isinstance(record.ending, Moved)):
                break
            url = record.ending.to
        return url

    def _apply(self, verdicts: Iterable[tuple[str, list[Comparison], HostVerdict]]) -> bool:
        has_held = False
        for host, comparisons, verdict in verdicts:
            for each in comparisons:
                if (error := verdict.errors.get(each.url)) or verdict.outage:
                    detail = f"it is now {error}" if error else "other pages of its site went wrong"
                    self._hold_back(each, detail, verdict.holds.get(each.url))
                    has_held = True
            if verdict.outage:
                self._store.run.outage = self._store.run.outage or f"on {host}, {verdict.outage}"
                for url in self._earlier.new_urls(host):
                    self._leave_out(url)
        return has_held

    def _ask_again(self, comparison: Comparison) -> None:
        """A resumed run requeues temporary failures. A new target is forgotten, so that its redirect can add it."""
        urls = self._store.urls
        if not self._earlier.restore_reply(comparison.url):
            return
        urls.end(Failed(comparison.url, Reason.OUTAGE, passing=True))
        target = comparison.target
        if target and not self._earlier.has_url(target) and urls.record(target):
            row = urls.row_of(target)
            self._store.files.make_orphans([row])
            urls.forget(row)

    def _hold_back(self, comparison: Comparison, detail: str, hold: Hold | None) -> None:
        url = comparison.url
        ending = comparison.ending
        if isinstance(ending, Failed) and (ending.passing or ending.reason == Reason.OUTAGE):
            return
        self._store.holds.put(url, hold)
        if not self._earlier.restore_reply(url):
            self._store.files.make_orphans([self._store.urls.row_of(url)])
        self._fail(Failed(url, Reason.OUTAGE, detail, passing=True))
        if comparison.now and (target := comparison.target) and not self._earlier.has_url(target):
            self._leave_out(target)

    def _leave_out(self, url: str) -> None:
        """A new page that came with the outage. It is not temporary, as only a link should bring it back."""
        if not ((record := self._store.urls.record(url)) and record.ending):
            self._store.files.make_orphans([self._store.urls.row_of(url)])
            self._fail(Failed(url, Reason.OUTAGE, "it appeared while other pages went wrong"))

    def _fail(self, failure: Failed) -> None:
        self._store.urls.end(failure)
        self._emit(failure)


def _is_refusal(comparison: Comparison) -> bool:
    return isinstance(comparison.ending, Failed | Skipped) and comparison.ending.reason != Reason.OUTAGE
