"""`crawler URL`: crawl, resume or refresh."""

import os

from sitefold.cli.arguments import Parser, choices_from, start_urls_from
from sitefold.cli.main import SUBCOMMANDS
from sitefold.version import VERSION
from sitefold.workers.process import fork_early, worker_count

_USAGE = """crawler URL... [--urls FILE] [options]
       crawler COMMAND [options]"""
_DESCRIPTION = """Save each page of a site as clean Markdown.

The same command again resumes a crawl that stopped, or refreshes one that finished.
The folder keeps its settings; an empty value clears one, and --no-NAME turns a switch off.

commands (each has its own --help):
  refresh   the last crawl of a folder again, with no URL
  search    the sections of a crawl that match some words or a question
  get       one page or document on stdout, with no crawl
  show      a saved page or section, as it is or as it was
  changes   the pages that were added, changed or removed since a run or a date, and how
  mcp       let an assistant fetch, crawl and search, as an MCP server
  serve     keep a library of crawls up to date, with web pages and an API
  status    counts, broken links and last changes
  explain   how one URL was found, and how it ended
  export    one file: jsonl, chunks, markdown, llms-txt or warc
  rebuild   make the Markdown again from the stored pages
  convert   turn HTML files into Markdown, with no crawl
  fleet     the same crawl on SQS, S3, DynamoDB and Redis"""
_EXAMPLES = """A name in [BRACKETS] is a variable, read from the environment and then from .env.

examples:
  crawler example.com
  crawler search 'change a password'
  crawler https://example.com/docs/ --scope path --layout tree --output docs
  crawler --urls sites.txt --max-depth 1 --exclude '/tag/'
  crawler https://example.com/wiki/ --cookies cookies.txt --rate 2

exit status: 0 done; 1 nothing saved, or cannot go on; 2 bad usage; 3 some pages still fail
for a temporary reason; 130 interrupted"""


def make_parser() -> Parser:
    parser = Parser("crawler", _DESCRIPTION, usage=_USAGE, epilog=_EXAMPLES)
    parser.add_argument("--version", action="version", version=f"sitefold {VERSION}")
    parser.add_argument("--url", action="append", default=[], help="the same as URL; no scheme means https")
    parser.add_argument("--urls", action="append", default=[], metavar="FILE", help="a list or CSV table; - is stdin")
    parser.add_events()
    parser.add_quiet()
    parser.add_settings()
    return parser


def run(words: list[str]) -> int:
    parser = make_parser()
    arguments, bare_urls = parser.parse_with_urls(words, SUBCOMMANDS)
    if not (bare_urls or arguments.url or arguments.urls):
        parser.error("give a start URL, as in: crawler example.com")
    urls = start_urls_from([*bare_urls, *arguments.url], arguments.urls)
    choices = choices_from(arguments)
    settings = choices.settings()
    is_first_run = not os.path.lexists(f"{settings.output or 'output'}/index.jsonl")  # a refresh may convert no page
    forked = fork_early(worker_count(settings.workers), eager=is_first_run)
    # While the first worker loads its half, on another core.
    from sitefold.cli.crawling import crawl_and_report
    from sitefold.cli.folders import folder_from
    from sitefold.settings.kept import CrawlRequest

    request = CrawlRequest(urls, choices)
    return crawl_and_report(folder_from(arguments), request, arguments.events, forked, quiet=arguments.quiet)
