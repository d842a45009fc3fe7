"""The final pass, which makes the same replies give the same files in any order."""

import time
from collections.abc import Callable

from sitefold.events import Event, Moved, Reason, Skipped
from sitefold.model.pages import PageParser
from sitefold.model.records import Ending
from sitefold.output.files import Files
from sitefold.output.index import write_index
from sitefold.output.review import Review
from sitefold.output.templates import Templates
from sitefold.output.versions import VersionRecorder
from sitefold.pipeline.options import convert_options_for
from sitefold.policy.files import loses_file, original_of
from sitefold.policy.junk import junk_ending
from sitefold.policy.redirects import MAX_REDIRECTS, is_endless, too_many_redirects
from sitefold.policy.rules import Rules
from sitefold.settings import FILE_SETTINGS, Settings
from sitefold.store import Store


def file_settings(settings: Settings) -> dict[str, object]:
    """As the state gives them back, with lists for tuples."""
    chosen = {name: getattr(settings, name) for name in FILE_SETTINGS}
    return {name: list(value) if isinstance(value, tuple) else value for name, value in chosen.items()}


class FinalPass:
    """Its `files` and `templates` also serve a crawl that is still running, and so leave it less to do."""

    def __init__(self, store: Store, settings: Settings, parser: PageParser, emit: Callable[[Event], None]) -> None:
        self._store = store
        self._settings = settings
        self._emit = emit
        self.review = Review(store, emit, accept_changes=settings.accept_changes)
        self.files = Files(store, settings, emit)
        self.templates = Templates(store, convert_options_for(settings), parser, emit, self.files.checkpoint)
        if store.run.look.get("remove", settings.remove) != settings.remove:
            store.templates.delete_all()  # they describe pages without the other elements
        store.run.look = file_settings(settings)

    async def run(self, *, complete: bool = True) -> None:
        """Write the files and the index. If the crawl is `complete`, the next run will be a refresh."""
        await self.decide_pages()
        for url in self._store.reports.urls_with(Reason.NOT_SAVED) if self._settings.save else ():
            self._emit(Skipped(url, Reason.NOT_SAVED))
        versions = VersionRecorder(self._store, self._settings)
        await versions.study_earlier_bodies(self.templates.preview)
        is_replacing = self._store.earlier.hold_whole_crawl()
        if is_replacing and not self.review.replace_crawl():
            self._store.commit()
            return
        await self.files.write_all(is_replacing=is_replacing)
        if complete:
            if not self._store.urls.has_failed_start() and not self._store.run.outage:
                self._store.run.forget_earlier_scope_roots()
            self.review.finish()
            self._store.templates.keep_all()  # a refresh uses these, so that a page changes only when its body does
            versions.add_run()
            self._store.replies.delete_unused()
            self._store.run.finished = time.time()
        write_index(self._store)
        self.files.remove_orphans()
        self._store.commit()

    async def decide_pages(self) -> None:
        """Which URLs have a file, and what it says."""
        self._store.pages.unmark_not_saved()
        self._fail_endless_redirects()
        await self.templates.finalize()
        if await self.review.hold_back_errors(self.templates.preview):
            await self.templates.finalize()  # without the error pages
        self._leave_out_junk()
        if self._settings.save:
            rules = Rules(self._settings)
            for urls in self._store.pages.read_urls():
                self._store.pages.mark_not_saved(url for url in urls if not rules.saves(url))
        self._remove_files(of_duplicates=False)
        self._store.pages.unmark_duplicates()  # they were judged as they came, and by Markdown that has changed since
        start_url = min(self._store.run.start_urls or [""])
        for copies in self._store.pages.duplicate_groups():
            original = original_of(copies, start_url)
            self._store.pages.mark_saved_as_duplicates(copies.keys() - {original}, original)
        self._remove_files(of_duplicates=True)
        self._enforce_page_limit()

    def _fail_endless_redirects(self) -> None:
        for batch in self._store.urls.redirects():
            for record in batch:
                chain: list[Ending | None] = [record.ending]
                while isinstance(hop := chain[-1], Moved) and len(chain) <= MAX_REDIRECTS + 1:
                    target = self._store.urls.record(hop.to)
                    chain.append(target.ending if target else None)
                if is_endless(chain[1:]):
                    self._store.urls.end(failure := too_many_redirects(record.url))
                    self._emit(failure)

    def _leave_out_junk(self) -> None:
        """After the review, for which a page that has turned into a log-in form is evidence of an outage."""
        earlier = self._store.earlier
        is_refresh = earlier.exist() and not earlier.hold_whole_crawl()
        for batch in self._store.urls.junk():
            for ending in filter(None, map(junk_ending, batch)):
                if is_refresh:  # a file that stays keeps its text
                    earlier.restore_reply(ending.url)
                self._store.urls.end(ending)
                self._emit(ending)

    def _remove_files(self, *, of_duplicates: bool) -> None:
        is_down = self._store.urls.has_failed_start() or bool(self._store.run.outage)
        self._store.files.make_orphans(
            row
            for row, reason, is_earlier in self._store.files.with_reasons()
            if (reason == Reason.SAME_CONTENT) == of_duplicates
            and loses_file(reason, prune=self._settings.prune, is_earlier=is_earlier, is_down=is_down)
        )

    def _enforce_page_limit(self) -> None:
        """Pages that passed for duplicates may have turned out to differ."""
        max_pages = self._settings.max_pages
        if max_pages and (excess := self._store.pages.count_for_limit() - max_pages) > 0:
            self._store.pages.park_deepest(excess)
            self._store.files.make_orphans(self._store.files.newly_parked())
