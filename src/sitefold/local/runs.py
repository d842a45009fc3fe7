"""Begin a run in a folder: a new crawl, the rest of one that stopped, or a refresh of one that finished."""

import time
from enum import StrEnum

import msgspec

from sitefold.model.blobs import digest
from sitefold.model.errors import UsageError
from sitefold.output.review import Review
from sitefold.pipeline.crawl import Hooks
from sitefold.policy.rules import RULE_REASONS, Rules
from sitefold.settings import RULE_SETTINGS
from sitefold.store import Store


class RunKind(StrEnum):
    NEW = "new"
    RESUME = "resume"
    REFRESH = "refresh"


def check_start_urls(store: Store, start_urls: list[str]) -> None:
    known = store.run.start_urls
    # A folder with no page has nothing to mix up, and its start URL was probably mistyped.
    if known and set(known).isdisjoint(start_urls) and not store.replies.is_empty():
        raise UsageError(
            f"{store.folder} holds a crawl of {known[0]}; choose another --output, or replace it with --fresh"
        )


def begin_run(store: Store, start_urls: list[str], review: Review, *, logged_in: bool) -> RunKind:
    is_same_crawl = not set(store.run.start_urls).isdisjoint(start_urls)
    store.run.start_urls = start_urls
    store.run.not_replaced = False
    is_unfinished = is_same_crawl and not store.run.finished
    # The links that are queued were not looked at for what they would do behind a log-in.
    has_logged_in = logged_in and store.run.logged_in is False
    store.run.logged_in = logged_in
    if is_unfinished and review.prepare_to_resume() and not has_logged_in:
        store.urls.requeue_unfinished()
        return RunKind.RESUME

    if not is_unfinished:
        reopen(store)
    if not (store.replies.is_empty() or store.earlier.exist()):
        store.earlier.begin_refresh()
    store.run.started = time.time()
    store.run.forget_sitemaps()
    store.dates.begin_run()
    store.run.make_scope_roots_earlier()
    store.urls.make_all_dormant()  # until a link to them is found, so that depths and referrers are today's
    if is_same_crawl:
        return RunKind.REFRESH
    store.run.forget_earlier_scope_roots()
    return RunKind.NEW


def reopen(store: Store) -> None:
    """After a finished run: what the next one changes is measured from here."""
    store.files.take_baseline()
    store.run.finished = None
    store.run.outage = None


def have_settings_changed(store: Store, rules: Rules, hooks: Hooks) -> bool:
    """Those that choose URLs, since this was last asked in the folder. A program's filter may always have."""
    others = None if hooks.url_filter else [rules.logged_in, sorted(hooks.processed_types)]
    key = digest(msgspec.json.encode([others, *(getattr(rules.settings, name) for name in RULE_SETTINGS)])).hex()
    has_changed = others is None or key != store.run.rules
    store.run.rules = key
    return has_changed


def has_new_rules(store: Store) -> bool:
    """Does this release have a rule that the one which last wrote to the folder had not?"""
    known = store.run.rule_reasons
    store.run.rule_reasons = sorted(RULE_REASONS)
    return not RULE_REASONS.issubset(known)
