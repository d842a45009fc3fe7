"""`crawler show URL`: a saved page or section, with no request."""

from sitefold.cli.arguments import Parser
from sitefold.cli.folders import folder_from
from sitefold.cli.terminal import show_text


def run(words: list[str]) -> int:
    parser = Parser("crawler show", "Print a saved page or section, as it is now or as it was. It makes no request.")
    parser.add_argument("url", metavar="URL[#ANCHOR]", help="or a path on the crawled site, such as /docs/x")
    parser.add_argument("--at", metavar="RUN|DATE", help="a run's number, a date such as 2026-12-23, or an age: 7d")
    parser.add_output()
    arguments = parser.parse(words)
    show_text(folder_from(arguments).show(arguments.url, arguments.at).text)
    return 0
