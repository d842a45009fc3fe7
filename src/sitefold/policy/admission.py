"""What becomes of a URL's record when the URL is found.

A discovery can only bring a record nearer to the start, or move one of its marks one way. So the order of
discoveries does not matter, and repeating one changes nothing. Each function then returns the very record that it was
given.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from sitefold.events import Moved, Reason, Skipped
from sitefold.model.pages import PageScan
from sitefold.model.records import Discovery, FeedEntry, Look, Source, State, UrlRecord
from sitefold.policy.actions import may_change_site
from sitefold.policy.junk import may_repeat
from sitefold.policy.rules import RULE_REASONS, Rules
from sitefold.policy.traps import hands_on_trust, makes_suspects
from sitefold.urls.actions import url_logs_out
from sitefold.urls.parts import rank_of
from sitefold.urls.scope import folder_entered
from sitefold.urls.sessions import session_group
from sitefold.urls.shapes import shape_of

# These rest on a setting too, but only a new request or wave can tell what they are under another value.
REASONS_TO_ASK_AGAIN = (
    *(Reason.ROBOTS, Reason.ROBOTS_UNREACHABLE, Reason.PRIVATE_ADDRESS, Reason.TRAP, Reason.SESSION_ID),
    *(Reason.NOT_A_PAGE, Reason.TOO_LARGE, Reason.NEEDS_BROWSER),
)
_NOT_YET_ASKED = (State.HELD, State.PARKED, State.QUEUED)


def by_link(parent: UrlRecord, links: Iterable[str] = (), *, guards_traps: bool) -> Discovery:
    return Discovery(
        *(parent.found.source, parent.found.depth + 1, parent.url),
        suspect=guards_traps and makes_suspects(parent, links),
        examined=hands_on_trust(parent),
        indirect=may_repeat(parent),
        scope_root=scope_root_of(parent),
    )


def by_embedding(parent: UrlRecord) -> Discovery:
    """A picture is part of its page, and so no deeper."""
    found = parent.found
    return Discovery(found.source, found.depth, parent.url, embedded=True, scope_root=scope_root_of(parent))


def by_sitemap(sitemap: str, scope_root: str, entry: FeedEntry | None = None) -> Discovery:
    """A feed vouches for nothing: that of a wiki lists its latest edits."""
    return Discovery(
        Source.SITEMAP, 0, sitemap, vouched=entry is None, look=Look.PAGE, entry=entry, scope_root=scope_root
    )


def links_by_discovery(parent: UrlRecord, scan: PageScan, rules: Rules) -> Iterator[tuple[list[str], Discovery]]:
    """A page's links, in batches. Those that must not be followed come first, before any other link can queue them."""
    found = by_link(parent, scan.links, guards_traps=not rules.settings.no_trap_guard)
    for urls, action in ((scan.log_out, Reason.LOG_OUT), (scan.changing, Reason.CHANGES_SITE)):
        if urls:
            yield urls, replace(found, action=action)
    looks = dict.fromkeys(scan.shown, Look.PAGE) | dict.fromkeys(scan.controls, Look.CONTROL)
    unendorsed, in_prose = set(scan.unendorsed), set(scan.in_prose).difference(scan.unendorsed)
    # So that a long row of such pages needs no wave for each.
    alike = (
        {url for url in scan.links if shape_of(url) == parent.shape} if parent.found.vouched and parent.shape else ()
    )
    marked = {*looks, *unendorsed, *in_prose, *alike}
    batches = defaultdict(list)
    for url in filter(marked.__contains__, scan.links):
        is_unendorsed = url in unendorsed
        batches[looks.get(url, Look.PLAIN), is_unendorsed, url in alike and not is_unendorsed, url in in_prose].append(
            url
        )
    for (look, nofollow, vouched, is_in_prose), urls in batches.items():
        yield urls, replace(found, look=look, nofollow=nofollow, vouched=vouched, in_prose=is_in_prose)
    yield [url for url in scan.links if url not in marked] if marked else scan.links, found


def scope_root_of(record: UrlRecord) -> str:
    """The scope lies around the end of a start URL's redirects, or around a folder that they only lead deeper into."""
    found = record.found
    if not found.is_start:
        return found.scope_root
    end = record.ending.to if isinstance(record.ending, Moved) else record.url
    if found.via and found.scope_root.endswith("/") and end.startswith(found.scope_root):
        return found.scope_root
    return folder_entered(record.url, end) if isinstance(record.ending, Moved) else own_root_of(record)


def own_root_of(start: UrlRecord) -> str:
    return f"{start.url}/" if start.page and start.page.is_folder else start.url


def with_folder_noted(start: UrlRecord, links: Iterable[str]) -> UrlRecord:
    """A start page such as /blog is a folder if it links to /blog/first-post."""
    folder = f"{start.url}/"
    if start.page and "?" not in folder and any(link.startswith(folder) and link != folder for link in links):
        return replace(start, page=replace(start.page, is_folder=True))
    return start


def discovered(url: str, known: UrlRecord | None, found: Discovery, rules: Rules) -> UrlRecord:
    found = found if found.rank else replace(found, rank=rank_of(url))
    if known is None:
        return _judged(UrlRecord(url, State.QUEUED, found), _skip_reason(url, found, rules), rules)

    merged = _merged(known.found, found, is_first=known.state is State.DORMANT)
    found = replace(found, action=merged.action, look=merged.look) if rules.logged_in else found
    found = replace(found, embedded=True) if merged.embedded else found
    record = _reconsidered(known, known if merged == known.found else replace(known, found=merged), found, rules)
    if found.via and not merged.via and record.state not in (State.FETCHED, State.DONE):
        return replace(record, found=replace(record.found, via=found.via))
    return record


def rechecked(record: UrlRecord, rules: Rules) -> UrlRecord:
    """Under today's rules and scope."""
    if record.found.is_start:
        return record
    reason = _skip_reason(record.url, record.found, rules)
    if record.state is State.DORMANT or reason != _rule_reason(record):
        return _judged(record, reason, rules)
    return record


def queued(record: UrlRecord) -> UrlRecord:
    return replace(record, state=State.QUEUED, ending=None, page=None, reply=None)


def skipped(record: UrlRecord, reason: Reason, detail: str = "") -> UrlRecord:
    return replace(record, state=State.DONE, ending=Skipped(record.url, reason, detail))


def _merged(known: Discovery, found: Discovery, *, is_first: bool) -> Discovery:
    """`is_first` means that `known` is from an earlier run, and so says nothing of today's links."""
    best = found if found.trail < known.trail else known
    return replace(
        known,
        source=best.source,
        depth=best.depth,
        referrer=best.referrer,
        rank=min(known.position, found.position)[2],
        suspect=known.suspect and found.suspect,
        indirect=(is_first or known.indirect) and found.indirect,
        nofollow=(is_first or known.nofollow) and found.nofollow,
        embedded=known.embedded or found.embedded,
        vouched=known.vouched or found.vouched,
        examined=known.examined or found.examined,
        in_prose=known.in_prose or found.in_prose,
        action=min(filter(None, (known.action, found.action)), default=None),
        look=found.look if is_first else max(known.look, found.look),
        entry=max(filter(None, (known.entry, found.entry)), default=None),
    )


def _reconsidered(old: UrlRecord, new: UrlRecord, found: Discovery, rules: Rules) -> UrlRecord:
    """`new` is `old` with the discovery merged in. Give it the state that this calls for."""
    if old.state is State.DORMANT:
        return _judged(new, _skip_reason(new.url, found, rules), rules)
    is_unasked = old.state in _NOT_YET_ASKED or _rule_reason(old)
    if new.found.action != old.found.action and is_unasked and (action := _action_of(new.url, new.found, rules)):
        return skipped(replace(new, session_group=None, shape=None), action)
    if _rule_reason(old) == Reason.CHANGES_SITE and new.found.look > old.found.look:
        # Either way to it may be the one that is not too deep.
        return _judged(new, _skip_reason(new.url, found, rules) and _skip_reason(new.url, new.found, rules), rules)
    if reason := _rule_reason(old):
        may_differ_now = reason in (Reason.TOO_DEEP, Reason.OUT_OF_SCOPE) or found.is_start or found.embedded
        if may_differ_now and (latest := _skip_reason(new.url, found, rules)) != reason:
            return _judged(replace(new, found=replace(new.found, scope_root=found.scope_root)), latest, rules)
    elif old.state is State.PARKED and new.found.embedded:  # a picture needs no room
        return queued(new)
    elif old.state is State.HELD or _skipped_for(old) in (Reason.TRAP, Reason.JUNK_PATTERN):
        if _holds(new.found) != _holds(old.found):
            return _judged(new, None, rules)
    elif old.state is State.DONE and must_follow_again(new, old.found):
        return replace(new, state=State.FETCHED)
    return new


def _holds(found: Discovery) -> tuple[bool, ...]:
    """The marks that decide whether a URL has to wait for a wave."""
    return found.suspect, found.nofollow, found.vouched, found.in_prose, found.is_start


def must_follow_again(record: UrlRecord, followed: Discovery) -> bool:
    """Has a better way to this URL turned up since its links were `followed`? Then it is better for them too."""
    if isinstance(record.ending, Moved):  # a redirect hands on its whole discovery
        return record.found != followed
    found = record.found
    is_better = found.distance < followed.distance or found.suspect < followed.suspect
    is_better |= found.examined > followed.examined
    is_better |= record.shape is not None and found.vouched > followed.vouched
    return record.page is not None and is_better


def _judged(record: UrlRecord, reason: Reason | None, rules: Rules) -> UrlRecord:
    if reason:
        return skipped(record, reason)
    found = record.found
    has_shape = not (rules.settings.all_pages or found.is_start or found.embedded)
    shape = shape_of(record.url, nofollow=found.nofollow and not found.vouched) if has_shape else None
    is_untried = shape is not None and not found.vouched
    if record.state is State.DORMANT:  # the trap guard let it through in an earlier run
        record = replace(queued(record), found=replace(found, suspect=False), shape=shape)
        return replace(record, state=State.HELD) if is_untried and not record.session_group else record
    group = None if rules.settings.no_trap_guard or found.is_start else session_group(record.url)
    state = State.HELD if group or found.suspect or is_untried else State.QUEUED
    return replace(record, state=state, ending=None, session_group=group, shape=shape)


def _skip_reason(url: str, found: Discovery, rules: Rules) -> Reason | None:
    if found.is_start and not found.via:  # the user asked for this very URL
        return None
    return _action_of(url, found, rules) or rules.skip_reason(
        url, found.depth, is_start=found.is_start, embedded=found.embedded
    )


def _action_of(url: str, found: Discovery, rules: Rules) -> Reason | None:
    if not rules.logged_in or found.is_start:
        return None
    if url not in rules.scope and not (found.embedded and rules.settings.images and rules.scope.has_site(url)):
        return None
    if found.action == Reason.LOG_OUT or url_logs_out(url):
        return Reason.LOG_OUT
    return found.action or (Reason.CHANGES_SITE if may_change_site(url, found.look, rules.include) else None)


def _rule_reason(record: UrlRecord) -> Reason | None:
    return reason if (reason := _skipped_for(record)) in RULE_REASONS else None


def _skipped_for(record: UrlRecord) -> Reason | None:
    return record.ending.reason if isinstance(record.ending, Skipped) else None
