"""A stored page as chunks: its sections, each with an id and an anchor. They are what is searched, and exported."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from turbohtml import Document

from sitefold.extract.anchors import anchors_of
from sitefold.extract.document import parse_html
from sitefold.model.blobs import DamagedError, digest, unpack
from sitefold.model.errors import CrawlError, UsageError
from sitefold.model.escapes import json_line
from sitefold.model.pages import PAGE_TYPE, ParsePage
from sitefold.searching.sections import SECTION_SIZE, Heading, Measure, Section, headings_of, sections_of
from sitefold.store import Store
from sitefold.store.pages import StoredPage
from sitefold.store.search import Chunk


class ChunkLines:
    """The format `chunks`. Sizes are in the unit of `measure`."""

    def __init__(self, size: int, least: int, measure: Measure) -> None:
        self.too_long = 0  # chunks so far
        self._size = size
        self._least = least
        self._measure = measure

    def of(self, store: Store) -> Iterator[bytes]:
        for url, row in store.pages.exported():
            for chunk in chunks_of(store, row, store.pages.page(url), self._size, self._least, self._measure):
                self.too_long += self._measure(chunk.markdown) > self._size
                yield json_line(chunk._asdict())


def chunks_of(
    store: Store, row: int, page: StoredPage, size: int = SECTION_SIZE, least: int = 0, measure: Measure = len
) -> Iterator[Chunk]:
    markdown = page.markdown
    headings = headings_of(markdown)
    anchors = stored_anchors(store, row, headings)
    sections = sections_of(markdown, headings, size, measure)
    seen = Counter[bytes]()
    for section in joined(sections, least, size, measure) if least else sections:
        anchor = None if section.heading is None else anchors[section.heading]
        yield as_chunk(page, section, anchor, seen)


def as_chunk(page: StoredPage, section: Section, anchor: str | None, seen: Counter[bytes]) -> Chunk:
    """Its id comes from its content and not from its place, so it outlasts a rebuild, and changes to the page's rest.

    `seen` counts the page's sections so far, since two may be the same.
    """
    fields = {"url": page.url, "title": page.title, "headings": section.headings, "markdown": section.markdown}
    content = digest(json_line(fields))
    seen[content] += 1
    chunk_id = digest(b"%s%d" % (content, seen[content])).hex()
    return Chunk(chunk_id, page.url, page.title, section.headings, section.markdown, anchor)


def joined(sections: Iterable[Section], least: int, size: int, measure: Measure) -> list[Section]:
    """A section under `least` takes in those after it, or else joins the one before, as far as `size` allows."""
    for short in (0, 1):  # which of two neighbours
        kept: list[Section] = []
        for section in sections:
            if kept and section.is_first_part and measure((kept[-1], section)[short].markdown) < least:
                both = _join(kept[-1], section)
                if measure(both.markdown) <= size:
                    kept[-1] = both
                    continue
            kept.append(section)
        sections = kept
    return kept


def token_counter(file: Path) -> Measure:
    """`file` is a Hugging Face tokenizer.json, or a model's folder. The count includes marks such as [CLS]."""
    try:
        from tokenizers import Tokenizer
    except ImportError:
        raise CrawlError("--tokenizer needs its extra; run: pip install 'sitefold[tokens]'") from None
    file = file / "tokenizer.json" if file.is_dir() else file
    try:
        tokenizer = Tokenizer.from_str(file.read_text(encoding="utf-8-sig")).compile()
    except OSError as error:
        raise UsageError(f"--tokenizer: cannot read {file}: {str(error.strerror).lower()}") from None
    except ValueError as error:
        raise UsageError(f"--tokenizer: {file} is not a tokenizer.json of Hugging Face: {error!s:.100}") from None
    # Many of these files cut or pad every text to one length.
    return lambda text: len(tokenizer.encode(text.lstrip("\r\n").rstrip(), truncation=None, padding=None))


def _join(first: Section, second: Section) -> Section:
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(first.headings, second.headings, strict=False))
    return first._replace(headings=[text for text, _ in shared], markdown=f"{first.markdown}\n\n{second.markdown}")


def document_of(body: ParsePage | None) -> Document | None:
    """None unless it is HTML."""
    if body is None or body.mime_type != PAGE_TYPE:
        return None
    return parse_html(unpack(body.packed_body), "utf-8" if body.rendered else body.charset)


def stored_anchors(store: Store, row: int, headings: list[Heading]) -> list[str | None]:
    """Found only now, so that a crawl pays nothing for them."""
    with suppress(DamagedError):
        if headings and (document := document_of(store.replies.parse_task(row, None))) is not None:
            return anchors_of(document, [(heading.level, heading.text) for heading in headings])
    return [None] * len(headings)
