"""`crawler get URL`: one page or document on stdout."""

from sitefold.cli.arguments import Parser, settings_from
from sitefold.cli.listener import listen
from sitefold.cli.loop import run_until_done
from sitefold.cli.summary import UNMATCHED, describe_failure
from sitefold.cli.terminal import show_bytes, warn
from sitefold.cli.termination import clean_up_on_termination
from sitefold.local.one_page import SETTINGS, NoPageError, get_page
from sitefold.model.errors import CrawlError
from sitefold.output.page_text import file_text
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
    settings = settings_from(arguments, {"workers": 0})
    try:
        with clean_up_on_termination(), listen(None, debug=settings.debug) as on_event:
            found = run_until_done(get_page(url, settings, on_event))
    except NoPageError as error:
        raise CrawlError(describe_failure(error.entry)) from None
    page = found.page
    show_bytes(file_text(page, page.url, page.unpacked(), with_front_matter=settings.front_matter))
    warn(*(UNMATCHED[name] for name in found.unmatched_selectors if getattr(settings, name)))
    return 0
