"""`crawler search QUERY`: the best sections of a crawl or a library, also while it is crawled."""

import argparse
import os
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from sitefold.cli.arguments import Parser
from sitefold.cli.folders import folder_from, library_from
from sitefold.cli.main import COULD_NOT_GO_ON
from sitefold.cli.terminal import is_terminal, say, show, show_json, show_marked, terminal_width, warn
from sitefold.library.answers import Hit, breadcrumb, passage
from sitefold.library.folder import DEFAULT_HITS, search_folders
from sitefold.library.searching import Searcher

if TYPE_CHECKING:
    from rich.progress import Progress

_DESCRIPTION = """Find the sections of a crawl, or of a library, that best match some words or a question.

The first search of a folder builds its index. With no hit, the exit status is 1."""
_PASSAGE = 240  # characters
_INDENT = "   "
_MANY_PASSAGES = 300
_LINE_SECONDS = 10


def run(words: list[str]) -> int:
    arguments, query = _parse(words)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or numpy starts a thread for each core, and uses none
    with closing(_EmbeddingProgress()) as progress:
        searcher = Searcher(meaning=arguments.meaning, model=arguments.model, notify=say, progress=progress.show)
        if arguments.library:
            folders = library_from(arguments)
            hits, notes = search_folders(folders, query, arguments.limit, searcher)
        else:
            folders = [folder_from(arguments)]
            hits, notes = folders[0].search(query, arguments.limit, searcher)
    warn(*notes)
    for number, hit in enumerate(hits, 1):
        if arguments.json:
            show_json(hit)
        else:
            _show_hit(number, hit, query, with_crawl=bool(arguments.library))
    if not hits:
        say(f"No section in {arguments.library or folders[0].path} matches.")
    if is_terminal(sys.stderr) and searcher.could_do_better([folder.path for folder in folders], query):
        say("Hint: this search matched words only; --meaning finds better answers to a question.")
    return 0 if hits else COULD_NOT_GO_ON


class _EmbeddingProgress:
    """A bar on a terminal. Elsewhere a line now and then."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._said = 0.0

    def show(self, folder: Path, done: int, total: int) -> None:
        if total < _MANY_PASSAGES:
            return
        if not done:
            say(f"Embedding {total:,} passages of {folder}; later searches need not.")
            self._said = time.monotonic()
        if done == total:
            self.close()
        elif is_terminal(sys.stderr):
            self._bar = self._bar or _new_bar(total)
            self._bar.update(self._bar.task_ids[0], completed=done)
        elif time.monotonic() - self._said > _LINE_SECONDS:
            say(f"Embedded {done:,} of {total:,} passages.")
            self._said = time.monotonic()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None


def _new_bar(total: int) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=2)
    bar.add_task("", total=total)
    bar.start()
    return bar


def _parse(words: list[str]) -> tuple[argparse.Namespace, str]:
    """Whatever is not one of our flags is the query, since a manual's own flags are worth searching for."""
    parser = Parser("crawler search", _DESCRIPTION, usage="crawler search QUERY [options]", add_help=False)
    parser.add_argument("--help", action="help", help="show this help message and exit")
    parser.add_output()
    parser.add_library()
    parser.add_meaning()
    parser.add_argument(
        "--limit", type=int, default=DEFAULT_HITS, metavar="N", help="at most N sections (default: %(default)s)"
    )
    parser.add_argument("--json", action="store_true", help="a line of JSON for each section, with all its text")
    arguments, query = parser.parse_known_args(["--help"] if words == ["-h"] else words)
    if "--" in query:
        query.remove("--")
    elif flags := [word for word in query[1:] if word.startswith("--") and parser.similar_flags(word)]:
        parser.parse(flags)
    if not query:
        parser.error("give a query, as in: crawler search 'change a password'")
    if arguments.limit < 1:
        parser.error("--limit must be at least 1")
    return arguments, " ".join(query)


def _show_hit(number: int, hit: Hit, query: str, *, with_crawl: bool) -> None:
    if number > 1:
        show("")
    show_marked([(f"{number}. {breadcrumb(hit)}", True), (f" [{hit.crawl}]" if with_crawl else "", False)])
    show(_INDENT + hit.link)
    if pieces := passage(hit, query, _PASSAGE):
        show_marked(pieces, _INDENT, terminal_width())
