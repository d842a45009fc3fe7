"""Which URLs are not asked for, because a few others of their shape gave only junk.

A URL that has a shape is held until the crawl is idle. Each wave then asks for the first few of each shape, in the
order of the queue, so the same ones are tried in every run. A shape is given up only once nothing else is left to try,
since until then its junk may turn out to lead to a real page.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sitefold.events import Failed, Reason, Skipped
from sitefold.model.records import State, UrlRecord, Verdict
from sitefold.policy.junk import PAGE_REASONS, REAL, is_probe
from sitefold.policy.rules import RULE_REASONS
from sitefold.urls.shapes import file_ending, names_action, names_page_number, parameters_of, refines, shape_of

_PROBES = 5
_PROBES_OF_AN_ACTION = 3
_PROBES_A_FIND = 3  # further ones, for each view or form that led to a real page
_SIDE_BY_SIDE = 8  # links on one page; then they are a list of records, of which the first few say nothing
_DATA = r"^text/|json|xml$|yaml|script$"  # in a MIME type
_VIEWS = (Reason.VIEW, Reason.SAME_CONTENT)
_NOT_ASKED = RULE_REASONS | {
    Reason.ROBOTS,
    Reason.ROBOTS_UNREACHABLE,
    Reason.TRAP,
    Reason.SESSION_ID,
    Reason.JUNK_PATTERN,
}


class Doomed(NamedTuple):
    """A URL to skip if the wave has nothing else to ask for."""

    record: UrlRecord
    evidence: str
    needs_base: bool = False  # unless the page that it would be a view of is unknown


class ProbeWave(NamedTuple):
    probes: list[UrlRecord]
    vouched: list[UrlRecord]  # of a shape that has proved real
    doomed: list[Doomed]


def next_probes(
    held: Iterable[UrlRecord], tried: Iterable[UrlRecord], productive: Collection[str], *, wants_files: bool
) -> ProbeWave:
    """`held` and `tried` are in the order of the queue. `productive` URLs lead to real pages that no others do."""
    results = _by_shape(record for record in tried if is_probe(record) and not _is_skipped_unasked(record))
    dead_ends = {
        record.url: verdict
        for members in results.values()
        for record in members
        if (verdict := _verdict_of(record)) and verdict.reason and record.url not in productive
    }
    wave = ProbeWave([], [], [])
    open_ended = []
    for record in held:
        referrer = record.found.referrer
        is_only_on_junk = record.found.indirect and referrer in dead_ends and not record.found.in_prose
        if is_only_on_junk and refines(record.url, referrer):
            wave.doomed.append(
                Doomed(record, f"it only adds parameters to {referrer}, where {dead_ends[referrer].detail}")
            )
        else:
            open_ended.append(record)
    for shape, members in _by_shape(open_ended).items():
        _decide_shape(wave, shape, members, results.get(shape, []), productive, wants_files)
    return wave


def _decide_shape(
    wave: ProbeWave,
    shape: str,
    held: list[UrlRecord],
    tried: list[UrlRecord],
    productive: Collection[str],
    wants_files: bool,
) -> None:
    is_action = names_action(shape)
    probes = _PROBES_OF_AN_ACTION if is_action else _PROBES
    early = {record.url for record in tried if _may_precede_its_page(record) and record.url not in productive}
    verdicts = {record.url: verdict for record in tried if (verdict := _verdict_of(record)) and record.url not in early}
    views = [url for url, verdict in verdicts.items() if verdict.reason in _VIEWS]
    # A list leads to other pages each time. Views and forms, such as /login?next=/a, mostly lead to the same.
    forms = [record.url for record in tried if record.page and record.page.signs and record.page.signs.form]
    finds = {url for url in (*views, *forms) if url in productive}
    is_useful = any(not verdict.reason or (url in productive and url not in finds) for url, verdict in verdicts.items())
    if is_useful and len(tried) >= probes:
        (wave.probes if views else wave.vouched).extend(held)
        return

    members = [*held, *tried]
    are_listed = _are_side_by_side(members)
    trusts_signs = is_action or _may_be_one_kind(members, are_listed)
    junk = [record for record in tried if _is_evidence(record, is_action, trusts_signs, wants_files)]
    if are_listed and not _are_unendorsed(members):  # /report/7 may be withdrawn
        junk = [record for record in junk if not _is_missing(record)]
    # A closed record may show the list of them, at /jobs?id=7 as at /jobs.
    is_one_page = len(set(verdicts.values())) == 1 and all(
        each.reason == Reason.SAME_CONTENT for each in verdicts.values()
    )
    if is_one_page and not is_action and are_listed:
        junk = []
    allowance = probes + len(early) + _PROBES_A_FIND * len(finds) - len(junk)
    if allowance > 0:  # replies that prove nothing double the wave, so that there are few waves
        wave.probes.extend(held[: max(allowance, len(tried) - len(junk))])
        return
    gave_only_data = all(map(_is_data, junk))
    if not gave_only_data and (in_prose := [record for record in held if record.found.in_prose]):
        wave.probes.extend(in_prose)
        return
    example = junk[0].url
    why = verdicts[example].detail if example in verdicts else "it gave no page"
    evidence = f"{len(junk)} URLs like it gave only junk, such as {example}: {why}"
    # A view that names its page as canonical shows that the site has a proper URL for each.
    needs_base = not is_action and any(each.url in views and not (each.page and each.page.signs) for each in junk)
    wave.doomed.extend(Doomed(record, evidence, needs_base) for record in held)


def _may_precede_its_page(record: UrlRecord) -> bool:
    """?post=7 passes for real while the ?topic=2 that it names as canonical is still held, and that proves nothing."""
    canonical = record.page and record.page.signs and record.page.signs.canonical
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
    if ending is None or (isinstance(ending, Failed) and ending.passing):
        return False
    if isinstance(ending, Skipped) and wants_files and not file_ending(record.url):
        return False  # the next file may be of a wanted type
    return is_action or _is_data(record)


def _is_data(record: UrlRecord) -> bool:
    """As an export is. A PDF or a picture may be one record among pages."""
    ending = record.ending
    return isinstance(ending, Skipped) and ending.reason == Reason.NOT_A_PAGE and bool(re.search(_DATA, ending.detail))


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


def _by_shape(records: Iterable[UrlRecord]) -> dict[str, list[UrlRecord]]:
    by_shape = defaultdict(list)
    for record in records:
        by_shape[record.shape or ""].append(record)
    return by_shape
