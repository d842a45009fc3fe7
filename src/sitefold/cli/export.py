"""`crawler export`: a crawl as one file, also while it runs."""

import sys
from pathlib import Path

from sitefold.cli.arguments import Parser
from sitefold.cli.folders import folder_from
from sitefold.cli.terminal import is_terminal, say
from sitefold.cli.termination import clean_up_on_termination
from sitefold.library.exporting import CHUNK_SIZES, FORMATS, Export
from sitefold.model.wording import counted


def run(words: list[str]) -> int:
    formats = "".join(f"\n  {name:<10}{text}" for name, text in FORMATS.items())
    parser = Parser("crawler export", "Write a crawl as one file.", epilog=f"formats:{formats}")
    parser.add_argument("--format", choices=FORMATS, metavar="|".join(FORMATS), help="see below")
    parser.add_output()
    parser.add_argument("--to", metavar="FILE", help="where to write (default: stdout); a name in .gz is compressed")
    parser.add_argument("--at", metavar="RUN|DATE", help="the crawl as it was after that run, or on that date")
    defaults = " or ".join(f"{default} {unit}" for unit, (_, default) in CHUNK_SIZES.items())
    parser.add_argument("--chunk-size", type=int, metavar="N", help=f"the most in a chunk (default: {defaults})")
    parser.add_argument("--chunk-min", type=int, metavar="N", help="join a shorter section with its neighbours")
    parser.add_argument("--tokenizer", metavar="FILE", help="a Hugging Face tokenizer.json; sizes are then in tokens")
    parser.add_quiet()
    arguments = parser.parse(words)
    if arguments.format is None:
        parser.error(f"give a --format: {', '.join(FORMATS)}")
    to = None if arguments.to in (None, "-") else Path(arguments.to).expanduser()
    if arguments.format == "warc" and not to and is_terminal(sys.stdout):
        parser.error("a WARC file is not for a terminal; name one with --to")
    export = Export(
        arguments.format,
        at=arguments.at,
        chunk_size=arguments.chunk_size,
        chunk_min=arguments.chunk_min,
        tokenizer=arguments.tokenizer,
    )
    with clean_up_on_termination():
        pages = folder_from(arguments).export(export, to)
    if to and not arguments.quiet:
        say(f"Exported {counted(pages, 'page')} to {to}.")
    return 0
