"""What `crawler mcp` and `crawler serve` share: their flags, and the library that these name."""

import os
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from sitefold.cli.arguments import Parser
from sitefold.model.errors import CrawlError
from sitefold.settings import read_choices

if TYPE_CHECKING:
    from sitefold.library.library import Library


def add_server_flags(parser: Parser) -> None:
    parser.add_argument("--library", metavar="DIR", help="the folder of crawls (default: in your data directory)")
    parser.add_argument("--allow-private", action="store_true", help="also contact private and loopback addresses")
    parser.add_meaning()


def require_extra(name: str, *modules: str) -> None:
    if not all(map(find_spec, ("mcp", "platformdirs", *modules))):
        raise CrawlError(f"this server needs its extra; run: pip install 'sitefold[{name}]'")


def library_for(arguments: Namespace, *, workers: int | None, hides_log_ins: bool = False) -> "Library":
    from platformdirs import user_data_path

    from sitefold.library.library import Library
    from sitefold.library.searching import BackgroundSearcher

    # Only the flag opens the address guard, and `.env` is not read: an assistant chooses the working directory.
    choices = read_choices({"allow_private": arguments.allow_private, "workers": workers}, os.environ, as_flags=True)
    searcher = BackgroundSearcher(meaning=arguments.meaning, model=arguments.model)
    path = Path(arguments.library or user_data_path("sitefold", appauthor=False) / "library")
    return Library(path.expanduser().absolute(), choices, searcher=searcher, hides_log_ins=hides_log_ins)
