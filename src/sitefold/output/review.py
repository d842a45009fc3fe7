"""Compare a run with the last one before any file changes, and take back what looks like an outage."""

from collections.abc import Callable, Iterable, Iterator

from sitefold.events import Event, Failed, Moved, Reason, Skipped
from sitefold.model.records import Discovery, State, UrlRecord
from sitefold.policy.outage import Comparison, HostVerdict, is_worth_asking_again, judge, refusal_to_replace
from sitefold.policy.redirects import MAX_REDIRECTS
from sitefold.store import Store
from sitefold.store.earlier import Difference

_NO_LONGER_A_PICTURE = "a page instead of a picture"


class Review:
    def __init__(self, store: Store, emit: Callable[[Event], None], *, accept_changes: bool) -> None:
        self._store = store
        self._earlier = store.earlier
        self._emit = emit
        self._accept_changes = accept_changes

    def hold_back_errors(self) -> bool:
        """Give each URL that has turned into an error its earlier reply again. Return whether there was any."""
        return self._apply(self._verdicts())

    def prepare_to_resume(self) -> bool:
        """Take back what a stopped refresh has seen of an outage. Return False if it has to begin again."""
        store = self._store
        if self._earlier.hold_whole_crawl():
            return True
        verdicts = list(self._verdicts())
        if store.run.get("outage") or any(verdict.outage for _, _, verdict in verdicts):
            self._apply(verdicts)
            store.run.set("outage", None)
            store.replies.delete_unused()
            return False
        for _, comparisons, verdict in verdicts:
            for each in comparisons:
                if each.url in verdict.errors or is_worth_asking_again(each):
                    self._ask_again(each)
        return True

    def replace_crawl(self) -> bool:
        """Let this crawl take the place of the one that was moved aside, or else bring that back and return False."""
        store = self._store
        unanswered = self._earlier.unanswered_urls()
        files, unseen = self._earlier.count_files()
        outage = store.run.get("outage")
        if not (outage or self._accept_changes):
            outage = refusal_to_replace(files, len(unanswered), unseen)
        has_pages = store.reports.count_outcomes()["saved"] > 0
        if has_pages and not outage:
            for url in [] if self._accept_changes else unanswered:
                self._earlier.restore_reply(url)
            self._earlier.discard_crawl()
            return True

        starts = [record for url in store.reports.start_urls_and_targets() if (record := store.urls.record(url))]
        failures = [each.ending for each in starts if each.ending and not isinstance(each.ending, Moved)]
        is_down = not has_pages and any(failure.reason != Reason.OUTAGE for failure in failures)
        outage = outage or "the new crawl has no page"
        self._earlier.restore_crawl()
        store.run.set("outage", None if is_down else outage)
        store.run.set("not replaced", True)
        # The library's `errors` and the summary read the state, so it has to tell.
        for failure in failures or [Failed(each.url, Reason.OUTAGE, outage) for each in starts[:1]]:
            if not store.urls.record(failure.url):
                store.urls.insert([UrlRecord(failure.url, State.DONE, Discovery())])
            store.urls.end(failure)
        return False

    def _verdicts(self) -> Iterator[tuple[str, list[Comparison], HostVerdict]]:
        if self._accept_changes or not self._earlier.exist():
            return
        by_host = self._earlier.differences()
        counts = self._earlier.counts() if by_host else {}
        start_failed = self._store.urls.has_failed_start()
        for host, differences in by_host.items():
            comparisons = [self._compare(each) for each in differences]
            # After a failed start no file is removed, and the exit status says so.
            evidence = [
                each
                for each, difference in zip(comparisons, differences, strict=True)
                if difference.earlier_kind != "picture" and not (start_failed and _is_refusal(each))
            ]
            verdict = judge(evidence, counts[host])
            for each in differences:
                if (each.earlier_kind, each.kind) == ("picture", "page"):
                    verdict.errors[each.url] = _NO_LONGER_A_PICTURE
            yield host, comparisons, verdict

    def _compare(self, difference: Difference) -> Comparison:
        url = difference.url
        record = self._store.urls.record(url)
        ending = record.ending if record else None
        target = self._end_of_redirects(ending.to) if isinstance(ending, Moved) else None
        now = self._earlier.latest_summary(target or url)
        is_new_start = not difference.earlier_kind and len(self._store.run.get("start_urls")) == 1
        return Comparison(url, difference.is_linked, self._earlier.summary(url), now, ending, target, is_new_start)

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
                    self._hold_back(each, f"it is now {error}" if error else "other pages of its site went wrong")
                    has_held = True
            if verdict.outage:
                self._store.run.set("outage", self._store.run.get("outage") or f"on {host}, {verdict.outage}")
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

    def _hold_back(self, comparison: Comparison, detail: str) -> None:
        url = comparison.url
        ending = comparison.ending
        if isinstance(ending, Failed) and (ending.passing or ending.reason == Reason.OUTAGE):
            return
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
