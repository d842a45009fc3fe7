"""`crawler status`: where a crawl stands, also while it runs."""

import msgspec

from sitefold.cli.arguments import Parser, output_of, settings_from
from sitefold.cli.summary import count_lines
from sitefold.cli.terminal import counted, first_and_more, show, show_bytes
from sitefold.output.index import json_line
from sitefold.store import is_being_written, open_to_read
from sitefold.store.reports import Entry

_MAX_LISTED = 50
_STATES = {"unfinished": "unfinished; the same command again resumes it"}


def run(words: list[str]) -> int:
    parser = Parser("crawler status", "Counts by outcome and reason, broken links with their referrers, last changes.")
    parser.add_settings(["output"])
    parser.add_argument("--json", action="store_true", help="one JSON object, with the lists in full")
    arguments = parser.parse(words)
    output = output_of(settings_from(arguments))
    with open_to_read(output) as store:
        start_urls = store.run.get("start_urls") or []
        finished = bool(store.run.get("finished"))
        last_run = store.history.runs()[-1]
        totals = store.reports.totals()
        broken = store.reports.broken_links()
        changed = store.reports.changed_pages()
        state = "finished" if finished else "running" if is_being_written(output) else "unfinished"
    if arguments.json:
        status = {"state": state, "start_urls": start_urls, "finished": finished, "run": last_run}
        status |= msgspec.structs.asdict(totals)
        pages = [{name: entry[name] for name in ("url", "change", "file") if name in entry} for entry in changed]
        show_bytes(json_line({**status, "broken_links": broken, "changed_pages": pages}))
        return 0
    show(f"{first_and_more(start_urls or ['no start URL'])} in {output}: {_STATES.get(state, state)}")
    show(f"  {'saved':<10}{totals.outcomes['saved']:>7,}", *count_lines(totals))
    _show_list("Broken links", [_broken_link(entry) for entry in broken])
    if totals.changes.keys() - {"added"}:
        _show_list("Last changes", [[f"  {entry['change']:<8} {entry['url']}"] for entry in changed])
    return 0


def _broken_link(entry: Entry) -> list[str]:
    cause = f"  {entry['url']}  {entry['reason']}" + (f" ({entry['detail']})" if "detail" in entry else "")
    return [cause, f"    linked from {entry['referrer']}"] if "referrer" in entry else [cause]


def _show_list(title: str, items: list[list[str]]) -> None:
    if items:
        show("", f"{title}:")
    for lines in items[:_MAX_LISTED]:
        show(*lines)
    if len(items) > _MAX_LISTED:
        show(f"  and {counted(len(items) - _MAX_LISTED, 'other')}; --json lists all")
