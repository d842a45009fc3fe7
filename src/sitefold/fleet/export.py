"""Fill an output folder's state with a crawl, as if it had run on this machine. The final pass does the rest."""

import asyncio

from msgspec.structs import replace

from sitefold.fleet.backends.batching import chunks
from sitefold.fleet.crawl import FleetCrawl
from sitefold.fleet.rows import is_sitemaps_record
from sitefold.fleet.storage import FleetBodies
from sitefold.model.blobs import pack
from sitefold.model.pages import PAGE_TYPE, PageScan
from sitefold.model.records import PageFacts, Source, State, UrlRecord
from sitefold.pipeline.job import ReadResult
from sitefold.store import Store

_BODIES_AT_ONCE = 32


async def copy_crawl(crawl: FleetCrawl, store: Store) -> None:
    """`store` is empty. The copy is one transaction."""
    store.run.fleet_crawl = crawl.number
    store.run.start_urls = crawl.plan.start_urls
    store.run.started = crawl.number / 1000
    async for records in crawl.table.scan():
        for chunk in chunks([record for record in records if not is_sitemaps_record(record)], _BODIES_AT_ONCE):
            await asyncio.gather(*[_copy_record(crawl, store, record) for record in chunk])
    store.commit()


async def _copy_record(crawl: FleetCrawl, store: Store, record: UrlRecord) -> None:
    if record.state is State.FETCHED:  # it is either not read yet, or only has its links to be followed again
        record = replace(record, state=State.DONE if record.page or record.ending else State.QUEUED)
    if record.logged_in and not store.run.logged_in:
        store.run.logged_in = True
        store.close_to_others()
    if record.found.source is Source.SITEMAP and not record.found.depth:
        store.run.mark_sitemap_listing(record.found.referrer)
    store.urls.insert([record])
    if record.found.is_start and record.found.scope_root and f"{record.url}/".startswith(record.found.scope_root):
        store.run.add_scope_root(record.found.scope_root)
    if record.state is not State.DONE or record.ending or not record.reply:
        return

    store.urls.set_state(record)
    bucket = crawl.services.bucket
    reply = await FleetBodies(bucket).get(record)
    page = record.page or PageFacts()
    rendering = pack(await bucket.body(page.rendering_hash)) if page.rendering_hash else None
    # The links are for the comparison with the last export. With no scan key, a refresh of the folder finds them again.
    scan = PageScan(wall=page.wall, exact=page.exact, words=page.words)
    if reply.mime_type == PAGE_TYPE and record.page:
        parsed = await bucket.page(record.url)
        scan = replace(parsed.scan, links=parsed.links, wall=scan.wall, exact=scan.exact, words=scan.words)
    result = ReadResult(scan, reply=reply, packed_body=pack(reply.body), packed_rendering=rendering)
    row = store.urls.row_of(record.url)
    store.replies.put(row, result, record.reply.fetched_at or 0)
