"""A crawl as one file."""

import os
from collections.abc import Iterator
from pathlib import Path

from sitefold.library.moments import Moment, run_at
from sitefold.model.errors import NoPageError, UsageError
from sitefold.model.wording import counted
from sitefold.output.exports.csv_table import csv_rows
from sitefold.output.exports.destination import gzipped
from sitefold.output.exports.json_lines import page_lines
from sitefold.output.exports.llms_txt import llms_lines
from sitefold.output.exports.one_markdown import markdown_parts
from sitefold.searching.chunks import ChunkLines, token_counter
from sitefold.store import Store

FORMATS = {
    "jsonl": "a line of JSON for each page: url, title, metadata, fields and markdown",
    "csv": "a table with a row for each page: url, title, metadata and fields",
    "chunks": "a line of JSON for each section of a page, for search and retrieval",
    "markdown": "all pages in one Markdown file, in site order",
    "llms-txt": "a list of the pages, as llmstxt.org describes",
    "warc": "the server's replies, as a WARC 1.1 archive",
}
_SUFFIXES = {"chunks": ".chunks.jsonl", "markdown": ".md", "llms-txt": ".llms.txt", "warc": ".warc.gz"}  # else its name
CHUNK_SIZES = {"characters": (100, 2000), "tokens": (16, 512)}  # the smallest, and the default


class Export:
    """One export, whose options are checked at once."""

    def __init__(
        self,
        format: str,
        *,
        at: Moment | None = None,
        chunk_size: int | None = None,
        chunk_min: int | None = None,
        tokenizer: str | os.PathLike[str] | None = None,
    ) -> None:
        if format not in FORMATS:
            raise UsageError(f"--format: expected one of {', '.join(FORMATS)}, not {format!r}")
        for flag, value in (("--chunk-size", chunk_size), ("--chunk-min", chunk_min), ("--tokenizer", tokenizer)):
            if value is not None and format != "chunks":
                raise UsageError(f"{flag} goes with --format chunks")
        if at is not None and format == "warc":
            raise UsageError("--at does not go with --format warc, since only the latest replies are kept")
        self.at = at
        self.suffix = _SUFFIXES.get(format, f".{format}")
        self._without_text = ""
        self._format = format
        self._unit = unit = "tokens" if tokenizer else "characters"
        smallest, default = CHUNK_SIZES[unit]
        self._size = size = default if chunk_size is None else chunk_size
        if size < smallest:
            raise UsageError(f"--chunk-size counts {unit}, and must be at least {smallest}")
        if not 0 <= (chunk_min or 0) <= size:
            raise UsageError(f"--chunk-min counts {unit}, and must be from 0 to --chunk-size, which is {size}")
        self._chunks = ChunkLines(
            size, chunk_min or 0, token_counter(Path(tokenizer).expanduser()) if tokenizer else len
        )

    def select_pages(self, store: Store) -> int:
        """Call before `parts`. Return how many there are."""
        if run := 0 if self.at is None else run_at(store, self.at):
            store.go_back_to(run)
        pages = sum(1 for _ in store.pages.exported())
        if run and (missing := sum(1 for _ in store.history.versions_at(run)) - pages):
            cause = "pruned, or older than the history"
            self._without_text = f"the folder has no text of {counted(missing, 'page')} of run {run} ({cause})."
        if not pages:
            raise NoPageError(self._without_text or f"{store.folder} holds no saved page; `crawler status` says why")
        return pages

    def parts(self, store: Store, *, compress: bool) -> Iterator[bytes]:
        if self._format == "warc":
            from sitefold.output.exports.warc import warc_records

            return warc_records(store, compress=compress)
        writers = {
            "jsonl": page_lines,
            "csv": csv_rows,
            "chunks": self._chunks.of,
            "markdown": markdown_parts,
            "llms-txt": llms_lines,
        }
        parts = writers[self._format](store)
        return gzipped(parts) if compress else parts

    def warnings(self) -> Iterator[str]:
        """Once the parts are written."""
        if self._without_text:
            yield self._without_text
        if self._unit == "tokens" and self._chunks.too_long:  # a model may drop the rest without a word
            cause = "since code blocks, table rows and links are never cut"
            yield f"{counted(self._chunks.too_long, 'chunk')} went over {self._size} tokens, {cause}."
