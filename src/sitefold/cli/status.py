"""`crawler status`: where a crawl stands, also while it runs."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from sitefold.cli.arguments import Parser
from sitefold.cli.folders import for_each_folder
from sitefold.cli.summary import count_lines
from sitefold.cli.terminal import show, show_json
from sitefold.library.folder import Folder
from sitefold.library.status import Status
from sitefold.model.wording import counted, first_and_more
from sitefold.settings.kept import as_flags

_MAX_LISTED = 50
_STATES = {"unfinished": "unfinished; the same command again resumes it"}


def run(words: list[str]) -> int:
    parser = Parser("crawler status", "Counts by outcome and reason, broken links with their referrers, last changes.")
    parser.add_output()
    parser.add_library()
    parser.add_argument("--json", action="store_true", help="a JSON object for each crawl, with the lists in full")
    arguments = parser.parse(words)

    def report(folder: Folder) -> int:
        status = folder.status(with_lists=arguments.json or not arguments.library)
        if arguments.json:
            show_json({"crawl": folder.name, **asdict(status)} if arguments.library else status)
        else:
            _show_status(folder, status)
        return 0

    return for_each_folder(arguments, report)


def _show_status(folder: Folder, status: Status) -> None:
    state = _STATES.get(status.state, status.state)
    show(f"{first_and_more(status.start_urls or ['no start URL'])} in {folder.path}: {state}")
    show(f"  {'saved':<10}{status.outcomes['saved']:>7,}", *count_lines(status))
    if status.ended:
        show(f"  last run:     {_local_time(status.ended)}")
        show(f"  last success: {_local_time(status.last_success) if status.last_success else 'none'}")
    if settings := [*filter(None, [as_flags(status.settings)]), *["a log-in"] * status.logged_in]:
        show(f"  settings: {', and '.join(settings)}")
    if status.problem:
        show(f"  problem: {status.problem}")
    _show_list("Broken links", [_broken_link(entry) for entry in status.broken_links])
    if status.changes.keys() - {"added"}:
        _show_list("Last changes", [[f"  {entry['change']:<8} {entry['url']}"] for entry in status.changed_pages])


def _local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S %z}"


def _broken_link(entry: dict[str, Any]) -> list[str]:
    cause = f"  {entry['url']}  {entry['reason']}" + (f" ({entry['detail']})" if "detail" in entry else "")
    return [cause, f"    linked from {entry['referrer']}"] if "referrer" in entry else [cause]


def _show_list(title: str, items: list[list[str]]) -> None:
    if items:
        show("", f"{title}:")
    for lines in items[:_MAX_LISTED]:
        show(*lines)
    if len(items) > _MAX_LISTED:
        show(f"  and {counted(len(items) - _MAX_LISTED, 'other')}; --json lists all")
