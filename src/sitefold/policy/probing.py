"""Which URLs are not asked for, because a few others of their shape gave only junk.

A URL that has a shape is held until the crawl is idle. Each wave then asks for the first few of each shape, in the
order of the queue, so the same ones are tried in every run. A shape is given up only once nothing else is left to try,
since until then its junk may turn out to lead to a real page.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import zip_longest
from posixpath import basename
from typing import NamedTuple, TypeVar

from sitefold.events import Failed, Reason, Skipped
from sitefold.model.records import State, UrlRecord, Verdict
from sitefold.policy.junk import PAGE_REASONS, REAL, is_own_page_of_commit, is_probe, may_repeat
from sitefold.policy.repeats import IS_EMPTY
from sitefold.policy.rules import RULE_REASONS
from sitefold.policy.versions import Versions
from sitefold.urls.parts import path_of
from sitefold.urls.shapes import (
    file_ending,
    names_action,
    names_page_number,
    parameters_of,
    refines,
    shape_of,
    varies,
)
from sitefold.urls.tabs import names_commit

_PROBES = 5
_PROBES_OF_AN_ACTION = 3
_PROBES_A_FIND = 3  # further ones, for each view or form that led to a real page
_EMPTY_A_PROBE = 6  # pages; a calendar may have events again after some empty months
_MAX_EMPTY = 60  # in a row, whatever came before them
_FEW_FOLDERS = 4
_MAX_ROUTES = 10
_SIDE_BY_SIDE = 8  # links on one page; then they are a list of records, of which the first few say nothing
_DATA = r"^text/|json|xml$|yaml|script$"  # in a MIME type
_ARCHIVE = r"zip|tar"
_VIEWS = (Reason.VIEW, Reason.SAME_CONTENT)
_NOT_ASKED = RULE_REASONS | {
    Reason.ROBOTS,
    Reason.ROBOTS_UNREACHABLE,
    Reason.TRAP,
    Reason.SESSION_ID,
    Reason.JUNK_PATTERN,
}

_Key = TypeVar("_Key")


class Doomed(NamedTuple):
    """A URL to skip if the wave has nothing else to ask for."""

    record: UrlRecord
    evidence: str
    needs_base: bool = False  # unless the page that it would be a view of is unknown


class ProbeWave(NamedTuple):
    probes: list[UrlRecord]
    vouched: list[UrlRecord]  # of a shape that has proved real
    doomed: list[Doomed]


class Evidence(NamedTuple):
    """What a host's replies have shown so far."""

    productive: Collection[str]  # the URLs that lead to real pages that no others do
    versions: Versions
    wants_files: bool


def next_probes(held: Iterable[UrlRecord], tried: Iterable[UrlRecord], evidence: Evidence) -> ProbeWave:
    """`held` and `tried` are in the order of the queue."""
    asked = [record for record in tried if may_repeat(record) and not _is_skipped_unasked(record)]
    dead_ends = {
        record.url: verdict
        for record in asked
        if (verdict := _verdict_of(record)) and verdict.reason and record.url not in evidence.productive
    }
    wave = ProbeWave([], [], [])
    open_ended = []
    for record in held:
        referrer = record.found.referrer
        verdict = dead_ends.get(referrer) if record.found.indirect and not record.found.in_prose else None
        if verdict and refines(record.url, referrer):
            wave.doomed.append(Doomed(record, f"it only adds parameters to {referrer}, where {verdict.detail}"))
        elif verdict and verdict.reason in _VIEWS and varies(record.url, referrer):
            is_another_page = basename(path_of(record.url)) != basename(path_of(referrer))
            wave.doomed.append(Doomed(record, f"it only varies {referrer}, where {verdict.detail}", is_another_page))
        else:
            open_ended.append(record)

    def kind_of(record: UrlRecord) -> tuple[str | None, bool]:
        """A file that has since been deleted is real at a commit, and says nothing of the others."""
        return record.shape, bool(evidence.versions.without_commit(record.url))

    results = _grouped(filter(is_probe, asked), kind_of)
    for kind, members in _grouped(open_ended, kind_of).items():
        _decide_shape(wave, members, results.get(kind, []), evidence, may_vouch=not names_commit(members[0].url))
    return wave


def _decide_shape(
    wave: ProbeWave, held: list[UrlRecord], tried: list[UrlRecord], evidence: Evidence, *, may_vouch: bool
) -> None:
    productive = evidence.productive
    is_action = names_action(held[0].shape or "")
    probes = _PROBES_OF_AN_ACTION if is_action else _PROBES
    early = {record.url for record in tried if _may_precede_its_page(record) and record.url not in productive}
    verdicts = {record.url: verdict for record in tried if (verdict := _verdict_of(record)) and record.url not in early}
    views = {url for url, verdict in verdicts.items() if verdict.reason in _VIEWS}
    # A list leads to other pages each time. Views and forms, such as /login?next=/a, mostly lead to the same.
    forms = [record.url for record in tried if record.page and record.page.signs and record.page.signs.form]
    finds = {url for url in (*views, *forms) if url in productive}
    useful = {url for url, each in verdicts.items() if not each.reason or (url in productive and url not in finds)}
    if evidence.versions.without_commit(held[0].url):  # a part may pass for real before its commit has been fetched
        useful &= {record.url for record in tried if is_own_page_of_commit(record)}
    latest = [verdicts.get(record.url, REAL).detail for record in tried[-_MAX_EMPTY:]]
    has_run_dry = len(latest) == _MAX_EMPTY and all(detail.startswith(IS_EMPTY) for detail in latest)
    is_useful = bool(useful) and not has_run_dry

    routes = _routes([record.url for record in (*held, *tried)])
    held_by_route, tried_by_route = (_grouped(each, lambda record: routes.get(record.url)) for each in (held, tried))
    if is_useful and routes and (views or any(map(_is_data, tried))):
        for route, members in held_by_route.items():
            _decide_shape(wave, members, tried_by_route.get(route, []), evidence, may_vouch=False)
        return
    if len(tried) >= probes and (
        untried := [route for route in held_by_route if route and route not in tried_by_route]
    ):
        wave.probes.extend(held_by_route[route][0] for route in untried)
        return
    if is_useful and len(tried) >= probes:
        (wave.vouched if may_vouch and not views else wave.probes).extend(held)
        return

    junk = _junk_among(tried, held, verdicts, is_action, evidence.wants_files)
    empty = sum(record.url in views and verdicts[record.url].detail.startswith(IS_EMPTY) for record in junk)
    allowance = probes + len(early) + _PROBES_A_FIND * len(finds) - (len(junk) - empty + empty // _EMPTY_A_PROBE)
    if allowance > 0 and not has_run_dry:  # replies that prove nothing double the wave, so that there are few waves
        wave.probes.extend(held[: max(allowance, len(tried) - len(junk))])
    elif not all(map(_is_data, junk)) and (in_prose := [record for record in held if record.found.in_prose]):
        wave.probes.extend(in_prose)
    else:
        example = junk[0].url
        why = verdicts[example].detail if example in verdicts else "it gave no page"
        detail = f"{len(junk)} URLs like it gave only junk, such as {example}: {why}"
        # A view that names its page as canonical shows that the site has a proper URL for each.
        needs_base = not is_action and any(each.url in views and not _canonical_of(each) for each in junk)
        wave.doomed.extend(Doomed(record, detail, needs_base) for record in held)


def _routes(urls: Sequence[str]) -> dict[str, str]:
    """A shape masks the names of pages, but a name that many URLs share may be of code, as in /mill/log/?id=7."""
    paths = {url: path_of(url).split("/") for url in urls}
    columns = zip_longest(min(paths.values()), max(paths.values()))
    place = next((n for n, (first, last) in enumerate(columns) if first != last), 0)
    names = {url: "/".join(path[place : place + 1]) for url, path in paths.items()}
    counts = Counter(names.values())
    is_folder = len(counts) <= _FEW_FOLDERS and all(any(path[place + 1 :]) for path in paths.values())
    words = [name for name in counts if not re.search(r"\d", name)]
    shared = sorted((name for name in words if is_folder or counts[name] >= _PROBES), key=lambda n: (-counts[n], n))
    chosen = set(shared[:_MAX_ROUTES]) if len(counts) > 1 else ()
    return {url: f"/{name}" for url, name in names.items() if name in chosen}


def _junk_among(
    tried: list[UrlRecord], held: list[UrlRecord], verdicts: dict[str, Verdict], is_action: bool, wants_files: bool
) -> list[UrlRecord]:
    """The replies that speak against the other URLs of their shape."""
    members = [*held, *tried]
    are_listed = _are_side_by_side(members)
    # A closed record may show the list of them, at /jobs?id=7 as at /jobs.
    distinct = set(verdicts.values())
    if are_listed and not is_action and len(distinct) == 1 and distinct.pop().reason == Reason.SAME_CONTENT:
        return []
    trusts_signs = is_action or _may_be_one_kind(members, are_listed)
    junk = [record for record in tried if _is_evidence(record, is_action, trusts_signs, wants_files)]
    may_be_withdrawn = are_listed and not _are_unendorsed(members)  # as /report/7 may
    return [record for record in junk if not (may_be_withdrawn and _is_missing(record))]


def _canonical_of(record: UrlRecord) -> str:
    return record.page.signs.canonical if record.page and record.page.signs else ""


def _may_precede_its_page(record: UrlRecord) -> bool:
    """?post=7 passes for real while the ?topic=2 that it names as canonical is still held, and that proves nothing."""
    canonical = _canonical_of(record)
    return bool(canonical and shape_of(canonical) not in (None, record.shape)) and _verdict_of(record) == REAL


def _may_be_one_kind(members: Sequence[UrlRecord], are_listed: bool) -> bool:
    """Not if one parameter names each page, or a page lists them: the first few may be closed, and the next open."""
    if _are_unendorsed(members):
        return True
    return len(parameters_of(members[0].url)) > 1 and not (are_listed or _are_one_list(members))


def _are_unendorsed(members: Sequence[UrlRecord]) -> bool:
    return all(record.found.nofollow for record in members)


def _are_one_list(members: Sequence[UrlRecord]) -> bool:
    """Only its later pages may lead to the oldest posts."""
    urls = {record.url for record in members}
    return any(record.found.referrer in urls and names_page_number(record.url) for record in members)


def _are_side_by_side(members: Sequence[UrlRecord]) -> bool:
    return max(Counter(record.found.referrer for record in members).values()) >= _SIDE_BY_SIDE


def _is_evidence(record: UrlRecord, is_action: bool, trusts_signs: bool, wants_files: bool) -> bool:
    if (verdict := _verdict_of(record)) is not None:
        is_marked = verdict.reason in (Reason.NOINDEX, Reason.FORM)
        return verdict.reason in _VIEWS or (is_marked and trusts_signs) or (is_action and verdict.reason is not None)
    ending = record.ending
    if ending is None or (isinstance(ending, Failed) and ending.passing and not _is_broken_control(record)):
        return False
    if isinstance(ending, Skipped) and wants_files and not file_ending(record.url):
        return False  # the next file may be of a wanted type
    return is_action or _is_data(record)


def _is_broken_control(record: UrlRecord) -> bool:
    """Unlike 502 and 503, this status is the answer of the site's own code."""
    return isinstance(record.ending, Failed) and record.ending.status == 500 and "?" in record.url


def _is_data(record: UrlRecord) -> bool:
    """As an export is. A PDF or a picture may be one record among pages."""
    ending = record.ending
    if not (isinstance(ending, Skipped) and ending.reason == Reason.NOT_A_PAGE):
        return False
    return bool(re.search(_DATA, ending.detail)) or (
        names_commit(record.url) and bool(re.search(_ARCHIVE, ending.detail))
    )


def _is_missing(record: UrlRecord) -> bool:
    return isinstance(record.ending, Failed) and record.ending.reason == Reason.NOT_FOUND


def _verdict_of(record: UrlRecord) -> Verdict | None:
    """The final pass turns a verdict into an ending, and under a page limit it runs more than once."""
    if isinstance(record.ending, Skipped) and record.ending.reason in PAGE_REASONS:
        return Verdict(record.ending.reason, record.ending.detail)
    if record.state is not State.DONE or record.ending:
        return None
    return (record.page and record.page.verdict) or Verdict()


def _is_skipped_unasked(record: UrlRecord) -> bool:
    return isinstance(record.ending, Skipped) and record.ending.reason in _NOT_ASKED


def _grouped(records: Iterable[UrlRecord], key: Callable[[UrlRecord], _Key]) -> dict[_Key, list[UrlRecord]]:
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return groups
