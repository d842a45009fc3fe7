"""Add a run to the history: a version for each page that a reader would call changed, each with its cause."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import msgspec

from sitefold.events import Reason
from sitefold.model.blobs import DamagedError, digest, unpack
from sitefold.model.fields import selectors_by_name
from sitefold.model.pages import PAGE_TYPE, Converted, ParsePage
from sitefold.policy.files import is_ruled_out, is_users_choice
from sitefold.policy.rules import Rules
from sitefold.settings import Settings
from sitefold.store import Store
from sitefold.store.history import Candidate, Cause, Departure, RunRow
from sitefold.store.version_texts import About, VersionText
from sitefold.version import VERSION

FieldChanges = dict[str, tuple[str | None, str | None]]  # by name: the old value, and the new

_DAY = 86_400  # seconds


def says_the_same(old: VersionText, new: VersionText) -> bool:
    from sitefold.policy.sameness import is_same_to_a_reader, line_key

    texts = (f"{text.about.heading}\n{text.markdown.decode(errors='replace')}" for text in (old, new))
    return is_same_to_a_reader(next(texts), next(texts), line_key(old.dated_texts, new.dated_texts))


def changed_fields(old: About | None, new: About | None) -> FieldChanges:
    """None is no page. A field that two versions had different selectors for cannot be compared."""
    before, after = (about.fields if about else {} for about in (old, new))
    if before == after or any(about and about.selectors is None for about in (old, new)):
        return {}
    from sitefold.policy.sameness import is_same_value

    one, other = (selectors_by_name(each.selectors or ()) for each in (old, new)) if old and new else ({}, {})
    return {
        name: (before.get(name), after.get(name))
        for name in before | after
        if one.get(name) == other.get(name) and not is_same_value(before.get(name), after.get(name))
    }


async def has_changed(store: Store, url: str, convert: Callable[[ParsePage], Awaitable[Converted | None]]) -> bool:
    """Would the body that this refresh has fetched make a version, under the same options as the one before it?"""
    if not (store.earlier.exist() and (earlier := store.earlier.parse_task(url))):
        return False
    texts = []
    for body in (earlier, store.replies.parse_task(store.urls.row_of(url), None)):
        if not (page := await convert(body)):
            return True
        about = About(page.title, page.heading, page.metadata, page.fields, selectors=())
        texts.append(VersionText(0, about, page.markdown, _dated_texts(body), 0))
    return not says_the_same(*texts) or bool(changed_fields(texts[0].about, texts[1].about))


class VersionRecorder:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._history = store.history
        self._settings = settings

    async def study_earlier_bodies(self, convert: Callable[[ParsePage], Awaitable[Converted | None]]) -> None:
        """Note what only the replaced bodies can tell, while they are still there. It may be done twice."""
        for page in self._history.with_other_content() if self._store.earlier.exist() else ():
            if _has_same_body(page) or not (earlier := self._store.earlier.parse_task(page.version.url)):
                continue
            if page.version.text and self._history.texts.lacks_dated_texts(page.version.text):
                self._history.texts.set_dated_texts(page.version.text, _dated_texts(earlier))
            # Both the body and our options are new. Many sites send another body each time, with the same content.
            again = await convert(earlier) if page.cache_key != page.last_cache_key else None
            if again and page.version.text:  # so that a new field has its old value too
                self._history.texts.set_fields(page.version.text, again.fields, self._settings.field)
            if again and self._gives_the_same(page, again, earlier):
                self._history.note_same_body(page)

    def add_run(self) -> None:
        """Call in the transaction that finishes the run, while its unused replies are still there."""
        history, now = self._history, time.time()
        run = history.runs().stop
        added = changed = 0
        for page in history.with_any_difference():
            if self._add_version(page, run):
                changed += page.version.until is None
                added += page.version.until is not None
        departures = history.departures()
        for departure in departures:
            history.end_version(departure.version, run, _cause_of_removal(departure))
        added += history.add_first_versions(run)
        choice = digest(msgspec.json.encode([VERSION, self._store.run.rules, self._settings.max_pages]))
        if added and run > 1:
            self._find_our_additions(run, has_other_choice=history.choice_of(run - 1) not in (choice, None))
        history.add_run(RunRow(run, now, added, changed, len(departures)), choice)
        if self._settings.prune:
            self._forget_excluded()
        if self._settings.keep_history is not None:
            history.forget_before(history.last_run_by(now - self._settings.keep_history * _DAY))

    def _add_version(self, page: Candidate, run: int) -> bool:
        """Return whether the page needed one."""
        history, last = self._history, page.version
        is_present = last.until is None
        is_as_seen = (page.digest, page.fields, page.cache_key) == (
            page.last_digest,
            page.last_fields,
            page.last_cache_key,
        )
        if is_present and is_as_seen and last.text:
            history.note_seen(page, last.text)
            return False
        old, new = history.texts.get(last.text, last.digest), self._text_of(page)
        if is_present and page.digest == page.last_digest and not (old and new):  # its text could not be stored before
            history.note_seen(page, history.texts.add(new, None) if new and page.digest == last.digest else last.text)
            return False
        if is_present and old and new and _needs_no_version(page, old, new):
            history.texts.set_fields(old.id, new.about.fields, new.about.selectors)
            history.note_seen(page, last.text)
            return False
        if is_present:
            history.end_version(last, run)
        cause: Cause = "conversion" if is_present and _has_same_body(page) else "site"
        history.add_version(page, run, cause, history.texts.add(new, old) if new else None)
        return True

    def _text_of(self, page: Candidate) -> VersionText | None:
        text = self._history.texts.of_page(page.row, page.digest)
        with suppress(DamagedError):
            return text and text._replace(dated_texts=_dated_texts(self._store.replies.parse_task(page.row, None)))
        return text

    def _gives_the_same(self, page: Candidate, again: Converted, earlier: ParsePage) -> bool:
        if not (new := self._text_of(page)):
            return False
        about = msgspec.structs.replace(new.about, heading=again.heading, fields=again.fields)
        if changed_fields(about, new.about):
            return False
        return says_the_same(new._replace(about=about, markdown=again.markdown, dated_texts=_dated_texts(earlier)), new)

    def _find_our_additions(self, run: int, *, has_other_choice: bool) -> None:
        """Those that were stored before, or that other rules let in by a link which was there before."""
        history = self._history
        previous_end = history.ended(run - 1) or 0
        is_rebuild = self._store.run.rebuilding
        for url, referrer, fetched in history.additions(run):
            linking = history.version_at(referrer, run) if has_other_choice else None
            is_old_link = linking and (linking.run < run or linking.cause == "conversion")
            if is_old_link or (is_rebuild and fetched < previous_end):
                history.set_cause(url, run, "conversion")

    def _forget_excluded(self) -> None:
        rules = Rules(self._settings)
        # A site that moves to another host leaves its pages out of scope, which is no choice of the user's.
        for root in (*self._store.run.start_urls, *self._store.run.scope_roots()):
            rules.scope.add(root)
        removed = self._history.removed_pages()
        self._history.forget_texts_of(url for url, reason in removed if is_users_choice(url, reason, rules))


def _needs_no_version(page: Candidate, old: VersionText, new: VersionText) -> bool:
    """Other fields from the same body are only more that is known of the same version."""
    has_same_text = page.digest == page.last_digest or says_the_same(old, new)
    return has_same_text and (_has_same_body(page) or not changed_fields(old.about, new.about))


def _has_same_body(page: Candidate) -> bool:
    """A body that is now rendered, or no longer, counts as the same."""
    old, new = page.last_body, page.body
    return bool(old and new and (old.startswith(new) or new.startswith(old)))


def _cause_of_removal(departure: Departure) -> Cause:
    is_duplicate_by_conversion = departure.reason == Reason.SAME_CONTENT and departure.has_same_body
    return "conversion" if is_duplicate_by_conversion or is_ruled_out(departure.reason) else "site"


def _dated_texts(stored: ParsePage) -> list[tuple[str, str]]:
    from sitefold.extract.dated_texts import dated_texts

    with suppress(DamagedError):
        if stored.mime_type == PAGE_TYPE:
            return dated_texts(unpack(stored.packed_body), "utf-8" if stored.rendered else stored.charset)
    return []
