"""`crawler export`: a crawl as one file, also while it runs."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from sitefold.cli.arguments import Parser, output_of, settings_from
from sitefold.cli.terminal import counted, is_terminal, say, warn
from sitefold.cli.termination import clean_up_on_termination
from sitefold.cli.unfinished import warn_if_unfinished
from sitefold.model.errors import CrawlError, UsageError
from sitefold.output.exports.destination import gzipped, write_whole
from sitefold.output.exports.json_lines import ChunkLines, page_lines
from sitefold.output.exports.llms_txt import llms_lines
from sitefold.output.exports.one_markdown import markdown_parts
from sitefold.output.exports.tokens import token_counter
from sitefold.store import STATE_FOLDER, Store, open_to_read

_FORMATS = {
    "jsonl": "a line of JSON for each page: url, title, metadata and markdown",
    "chunks": "a line of JSON for each section of a page, for search and retrieval",
    "markdown": "all pages in one Markdown file, in site order",
    "llms-txt": "a list of the pages, as llmstxt.org describes",
    "warc": "the server's replies, as a WARC 1.1 archive",
}
_CHUNK_SIZES = {"characters": (100, 2000), "tokens": (16, 512)}  # the smallest, and the default


def run(words: list[str]) -> int:
    arguments = _parse(words)
    output = output_of(settings_from(arguments))
    to = arguments.to
    if to and _belongs_to_crawl(to, output):
        raise UsageError(f"--to: {to} belongs to the crawl; choose another name")
    measure = token_counter(Path(arguments.tokenizer).expanduser()) if arguments.tokenizer else len
    chunks = ChunkLines(arguments.chunk_size, arguments.chunk_min or 0, measure)
    with open_to_read(output, served=True) as store:
        if not (pages := sum(1 for _ in store.pages.exported())):
            raise CrawlError(f"{output} holds no saved page; `crawler status` says why")
        warn_if_unfinished(store)
        with clean_up_on_termination():
            write_whole(to, _parts(store, arguments.format, chunks, compress=bool(to and to.suffix.lower() == ".gz")))
        if arguments.tokenizer and chunks.too_long:  # a model may drop the rest without a word
            cause = "since code blocks, table rows and links are never cut"
            warn(f"{counted(chunks.too_long, 'chunk')} went over {arguments.chunk_size} tokens, {cause}.")
        if to:
            say(f"Exported {counted(pages, 'page')} to {to}.")
    return 0


def _parse(words: list[str]) -> argparse.Namespace:
    formats = "".join(f"\n  {name:<10}{text}" for name, text in _FORMATS.items())
    parser = Parser("crawler export", "Write a crawl as one file.", epilog=f"formats:{formats}")
    parser.add_argument("--format", choices=_FORMATS, metavar="|".join(_FORMATS), help="see below")
    parser.add_settings(["output"])
    parser.add_argument("--to", metavar="FILE", help="where to write (default: stdout); a name in .gz is compressed")
    defaults = " or ".join(f"{default} {unit}" for unit, (_, default) in _CHUNK_SIZES.items())
    parser.add_argument("--chunk-size", type=int, metavar="N", help=f"the most in a chunk (default: {defaults})")
    parser.add_argument("--chunk-min", type=int, metavar="N", help="join a shorter section with its neighbours")
    parser.add_argument("--tokenizer", metavar="FILE", help="a Hugging Face tokenizer.json; sizes are then in tokens")
    arguments = parser.parse(words)
    if arguments.format is None:
        parser.error(f"give a --format: {', '.join(_FORMATS)}")
    _check_chunk_flags(parser, arguments)
    arguments.to = None if arguments.to in (None, "-") else Path(arguments.to).expanduser()
    if arguments.format == "warc" and not arguments.to and is_terminal(sys.stdout):
        parser.error("a WARC file is not for a terminal; name one with --to")
    return arguments


def _check_chunk_flags(parser: Parser, arguments: argparse.Namespace) -> None:
    """And fill in the default size."""
    for name in ("chunk_size", "chunk_min", "tokenizer"):
        if getattr(arguments, name) is not None and arguments.format != "chunks":
            parser.error(f"--{name.replace('_', '-')} goes with --format chunks")
    unit = "tokens" if arguments.tokenizer else "characters"
    smallest, default = _CHUNK_SIZES[unit]
    arguments.chunk_size = default if arguments.chunk_size is None else arguments.chunk_size
    if arguments.chunk_size < smallest:
        parser.error(f"--chunk-size counts {unit}, and must be at least {smallest}")
    if not 0 <= (arguments.chunk_min or 0) <= arguments.chunk_size:
        parser.error(f"--chunk-min counts {unit}, and must be from 0 to --chunk-size, which is {arguments.chunk_size}")


def _parts(store: Store, name: str, chunks: ChunkLines, *, compress: bool) -> Iterator[bytes]:
    if name == "warc":
        from sitefold.output.exports.warc import warc_records

        return warc_records(store, compress=compress)
    parts = {"jsonl": page_lines, "chunks": chunks.of, "markdown": markdown_parts, "llms-txt": llms_lines}[name](store)
    return gzipped(parts) if compress else parts


def _belongs_to_crawl(file: Path, output: Path) -> bool:
    file, output = file.resolve(), output.resolve()
    return file == output / "index.jsonl" or file.is_relative_to(output / STATE_FOLDER)
