"""The Bodies and Pages ports on S3."""

import asyncio
import time
from collections.abc import Callable
from itertools import accumulate

from msgspec.structs import replace

from sitefold.events import SavePage
from sitefold.extract.document import parse_html
from sitefold.extract.facts import Facts
from sitefold.fetch.reply import Reply
from sitefold.fleet.backends.bucket import Bucket, body_key, page_key
from sitefold.fleet.formats import ParsedPage
from sitefold.model.blobs import pack, unpack
from sitefold.model.pages import PAGE_TYPE, ConvertOptions, PageScan, ParsePage
from sitefold.model.records import ReplyFacts, UrlRecord
from sitefold.output.markdown_lines import pictures_in
from sitefold.pipeline.job import ReadResult
from sitefold.policy.content_types import PDF_TYPE

_MAX_HEADER_TEXT = 32_000


class FleetBodies:
    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket

    async def put(self, reply: Reply) -> ReplyFacts:
        """Of the headers it keeps no cookies, and no more than a row can hold."""
        headers = [header for header in reply.headers if not header[0].startswith("set-cookie")]
        sizes = accumulate(len(name) + len(value) + 8 for name, value in headers)
        kept = tuple(header for header, size in zip(headers, sizes, strict=True) if size <= _MAX_HEADER_TEXT)
        content_hash = await self._bucket.put_body(reply.body, reply.mime_type)
        return ReplyFacts(reply.status, reply.mime_type, reply.charset, kept, content_hash, int(time.time()))

    async def get(self, record: UrlRecord) -> Reply:
        facts = record.reply
        assert facts is not None
        body = await self._bucket.body(facts.content_hash)
        # Rows are never migrated, and 0.1.0 believed a server that called a PDF text.
        mime_type = PDF_TYPE if facts.mime_type == "text/plain" and body.startswith(b"%PDF-") else facts.mime_type
        return Reply(record.url, facts.status, list(facts.headers), mime_type, facts.charset, body)


class FleetPages:
    """Each page is converted alone. Templates and duplicates are left to the export."""

    def __init__(self, bucket: Bucket, options: ConvertOptions, emit: Callable[[SavePage], None]) -> None:
        self._bucket = bucket
        self._options = options
        self._emit = emit

    async def convert_options(self, reply: Reply) -> ConvertOptions:
        return self._options

    async def save(self, record: UrlRecord, result: ReadResult) -> None:
        assert record.reply is not None
        if not (result.page or result.ending):  # a picture, whose body is all that there is to keep
            self._emit(SavePage(record.url, "", body_key(record.reply.content_hash)))
            return
        if result.packed_rendering:
            await self._bucket.put_body(unpack(result.packed_rendering), PAGE_TYPE)
        await self._bucket.put_page(await asyncio.to_thread(_parsed_page, record.url, result))
        if result.page and not (record.page and record.page.is_for_links):
            self._emit(SavePage(record.url, result.page.title, page_key(record.url)))

    def pictures(self, result: ReadResult) -> list[str]:
        return pictures_in(result.page.markdown) if result.page else []

    async def scan(self, record: UrlRecord) -> PageScan:
        page = await self._bucket.page(record.url)
        return replace(page.scan, links=page.links)

    async def parse_task(self, record: UrlRecord) -> ParsePage:
        reply, page = record.reply, record.page
        assert reply is not None and page is not None
        body = pack(await self._bucket.body(page.rendering_hash or reply.content_hash))
        return ParsePage(record.url, reply.mime_type, reply.charset, body, None, None, bool(page.rendering_hash))


def _parsed_page(url: str, result: ReadResult) -> ParsedPage:
    reply = result.reply
    title = result.page.title if result.page else ""
    text = markdown = result.page.markdown.decode() if result.page else ""
    if result.page and reply and reply.mime_type == PAGE_TYPE:
        rendering = result.packed_rendering
        document = parse_html(unpack(rendering), "utf-8") if rendering else parse_html(reply.body, reply.charset)
        text = "\n".join(filter(None, (" ".join(line.split()) for line in Facts(document).text.splitlines())))
    return ParsedPage(url, title, result.scan.links, text, markdown, replace(result.scan, links=[]))
