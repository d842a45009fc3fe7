"""Queue the pictures that the pages show. That waits for the end of the crawl, when their content is settled."""

import asyncio
from contextlib import suppress

from sitefold.model.blobs import DamagedError
from sitefold.output.markdown_lines import pictures_in
from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.dispatch import dispatch
from sitefold.policy.admission import by_embedding
from sitefold.store import Store


async def queue_pictures(crawl: Crawl, store: Store) -> None:
    """Every page must have its last Markdown."""
    for batch in store.urls.real_pages():
        for record in batch:
            with suppress(DamagedError):  # the final pass reports it
                if crawl.rules.saves(record.url) and (urls := pictures_in(store.pages.page(record.url).unpacked())):
                    await dispatch(crawl, await crawl.admission.admit(urls, by_embedding(record)))
        await asyncio.sleep(0)
