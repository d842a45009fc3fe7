"""`crawler get URL`: one page or document on stdout."""

from sitefold.cli.arguments import Parser, choices_from
from sitefold.cli.listener import listen
from sitefold.cli.loop import run_until_done
from sitefold.cli.terminal import show_bytes, warn
from sitefold.cli.termination import clean_up_on_termination
from sitefold.library.one_page import SETTINGS, get_page
from sitefold.urls.start_urls import start_url

_DESCRIPTION = """Print one page or document as Markdown.

It follows redirects and obeys robots.txt, but follows no link and leaves no folder."""
_HELPS = {
    "rate": "requests a second to one host; 0 is no limit (default: 10)",
    "workers": "1 converts in a process of its own, with a time limit (default: 0, this process)",
    "front_matter": "begin with the page's URL, title and metadata as YAML",
}


def run(words: list[str]) -> int:
    parser = Parser("crawler get", _DESCRIPTION, usage="crawler get URL [options]")
    parser.add_argument("url", metavar="URL")
    parser.add_settings([*SETTINGS, "front_matter"], _HELPS)
    arguments = parser.parse(words)
    url = start_url(arguments.url)
    choices = choices_from(arguments, {"workers": 0})
    with clean_up_on_termination(), listen(None, None, debug=choices.settings().debug) as on_event:
        found = run_until_done(get_page(url, choices, on_event))
    show_bytes(found.text())
    warn(*found.warnings)
    return 0
