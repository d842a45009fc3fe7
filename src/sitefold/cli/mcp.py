"""`crawler mcp`: an MCP server on stdin and stdout."""

import os
from importlib.util import find_spec
from pathlib import Path

from sitefold.cli.arguments import Parser
from sitefold.model.errors import CrawlError
from sitefold.settings import read_choices

_DESCRIPTION = """Let an assistant fetch pages, crawl sites and search them, over the Model Context Protocol.

The assistant's program starts this command, and speaks to it on stdin and stdout."""


def run(words: list[str]) -> int:
    parser = Parser("crawler mcp", _DESCRIPTION)
    parser.add_argument("--library", metavar="DIR", help="the folder of crawls (default: in your data directory)")
    parser.add_argument("--allow-private", action="store_true", help="also contact private and loopback addresses")
    parser.add_meaning()
    arguments = parser.parse(words)
    if not all(map(find_spec, ("mcp", "platformdirs"))):
        raise CrawlError("the MCP server needs its extra; run: pip install 'sitefold[mcp]'")
    from platformdirs import user_data_path

    from sitefold.library.searching import BackgroundSearcher
    from sitefold.mcp.server import serve

    # Only the flag opens the address guard, and `.env` is not read: the assistant chooses the working directory.
    choices = read_choices({"allow_private": arguments.allow_private, "workers": 1}, os.environ, as_flags=True)
    searcher = BackgroundSearcher(meaning=arguments.meaning, model=arguments.model)
    library = Path(arguments.library or user_data_path("sitefold", appauthor=False) / "library")
    serve(library.expanduser().absolute(), choices, searcher)
    return 0
