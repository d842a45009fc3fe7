"""`crawler explain URL`: how it was found, and the rule, reply or file that it ended in."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import wrap

from sitefold.cli.arguments import Parser
from sitefold.cli.folders import folder_from
from sitefold.cli.terminal import show, terminal_width
from sitefold.library.explaining import Explanation
from sitefold.model.pages import RemovedText
from sitefold.policy.junk import JUNK_REASONS

REMOVED_HELP = "list each piece of text that was left out, with the pass that did it"


def run(words: list[str]) -> int:
    parser = Parser("crawler explain", "How one URL was found, and the rule, reply or file that it ended in.")
    parser.add_argument("url", metavar="URL", help="or a path on the crawled site, such as /docs/x")
    parser.add_argument("--removed", action="store_true", help=REMOVED_HELP)
    parser.add_output()
    arguments = parser.parse(words)
    folder = folder_from(arguments)
    found = folder.explain(arguments.url)
    show(found.url, *(f"  {label:<9}{text}" for label, text in (*_way_to(found), *_ending(found, folder.path))))
    if arguments.removed:
        show("", *removed_lines(folder.removed(arguments.url)))
    return 0


def removed_lines(pieces: list[RemovedText]) -> Iterator[str]:
    for piece in pieces:
        yield f"{piece.removed_by:<11}{piece.element}"
        yield from (" " * 11 + line for line in wrap(piece.text, terminal_width() - 11, break_on_hyphens=False))
    if not pieces:
        yield "No text was left out."


def _way_to(found: Explanation) -> Iterator[tuple[str, str]]:
    if found.depth is not None:
        yield "found", f"at depth {found.depth}, by way of" if found.trail else "as a start URL"
    else:
        yield "found", "by way of" if found.trail else "in an earlier run; no page links to it now"
    yield from (("", f"  {url}") for url in found.trail)
    yield from (("", f"by a redirect from {url}") for url in found.redirected_from)


def _ending(found: Explanation, folder: Path) -> Iterator[tuple[str, str]]:
    if found.status is not None:
        yield "reply", f"HTTP {found.status}"
    detail = f" ({found.detail})" if found.detail else ""
    yield "outcome", ": ".join(filter(None, [found.outcome, found.reason])) + detail
    if found.reason in JUNK_REASONS:
        yield "", "--all-pages saves it"
    if found.file:
        yield "file", str(folder / found.file)
    yield from ((name, text) for name, text in (("title", found.title), ("change", found.change)) if text is not None)
    for number, version in enumerate(found.versions):
        when = f"{version.ended.astimezone():%Y-%m-%d %H:%M}" if version.ended else "at an unknown time"
        notes = [" by our options or release"] * (version.cause == "conversion")
        notes += [" (its text is not kept)"] * (not version.has_text and version.change != "removed")
        yield "" if number else "history", f"run {version.run}, {when}: {version.change}{''.join(notes)}"
    if found.same_as:
        yield "leads to" if found.outcome == "moved" else "same as", found.same_as.url
        yield from _ending(found.same_as, folder)
