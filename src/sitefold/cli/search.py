"""`crawler search QUERY`: the best sections of a crawl, also while it runs."""

import argparse

from sitefold.cli.arguments import Parser
from sitefold.cli.folders import folder_from
from sitefold.cli.main import COULD_NOT_GO_ON
from sitefold.cli.terminal import say, show, show_json, show_marked, terminal_width
from sitefold.library.answers import Hit, breadcrumb, passage
from sitefold.library.folder import DEFAULT_HITS

_DESCRIPTION = """Find the sections of a crawl that best match some words or a question, with no network.

The first search of a folder builds its index. With no hit, the exit status is 1."""
_PASSAGE = 240  # characters
_INDENT = "   "


def run(words: list[str]) -> int:
    arguments, query = _parse(words)
    folder = folder_from(arguments)
    hits = folder.search(query, arguments.limit, say)
    for number, hit in enumerate(hits, 1):
        if arguments.json:
            show_json(hit)
        else:
            _show_hit(number, hit, query)
    if not hits:
        say(f"No section in {folder.path} matches.")
    return 0 if hits else COULD_NOT_GO_ON


def _parse(words: list[str]) -> tuple[argparse.Namespace, str]:
    """Whatever is not one of our flags is the query, since a manual's own flags are worth searching for."""
    parser = Parser("crawler search", _DESCRIPTION, usage="crawler search QUERY [options]", add_help=False)
    parser.add_argument("--help", action="help", help="show this help message and exit")
    parser.add_output()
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


def _show_hit(number: int, hit: Hit, query: str) -> None:
    if number > 1:
        show("")
    show_marked([(f"{number}. {breadcrumb(hit)}", True)])
    show(_INDENT + hit.link)
    if pieces := passage(hit, query, _PASSAGE):
        show_marked(pieces, _INDENT, terminal_width())
