"""A record as the table stores it: flat, and under the names of format 1."""

from typing import Any

from sitefold.fleet.formats import DEPTHS_A_SOURCE, from_fields, pack_depth, to_fields
from sitefold.model.records import Discovery, SitemapJob, Source, State, UrlRecord
from sitefold.urls.parts import origin_of

_STORED_NAMES = {
    "session_group": "family",
    "scope_root": "anchor",
    "mime_type": "content_type",
    "is_near_duplicate": "echo",
}
_FIELD_NAMES = {stored: name for name, stored in _STORED_NAMES.items()}
# No page's URL ends in one of these: a hash route begins with #/ or #!
_OF_ORIGIN, _OF_PAGE, _ITSELF = "/#sitemaps", "#its-sitemaps", "#as-sitemap"


def row_of(record: UrlRecord, crawl: int) -> dict[str, Any]:
    fields = to_fields(record)
    for part in ("found", "reply", "page"):
        fields |= fields.pop(part, {})
    fields.pop("source", None)
    fields |= {"crawl": crawl, "depth": pack_depth(record.found), "rank": record.found.rank}
    flags = {"parsed": record.page is not None, "sitemaps": is_sitemaps_record(record)}
    fields |= {name: True for name, is_set in flags.items() if is_set}
    return {_STORED_NAMES.get(name, name): value for name, value in fields.items()}


def record_of(row: dict[str, Any]) -> UrlRecord:
    fields = {_FIELD_NAMES.get(name, name): value for name, value in row.items()}
    fields["source"], fields["depth"] = divmod(row["depth"], DEPTHS_A_SOURCE)
    # Each part takes the fields that it knows, and passes over the others.
    parts = {"found": True, "reply": "content_hash" in row, "page": "parsed" in row}
    return from_fields(fields | {name: fields for name, is_there in parts.items() if is_there}, UrlRecord)


def sitemaps_record(job: SitemapJob, state: State) -> UrlRecord:
    """It stands for no page, but for reading sitemaps. In the queue it comes behind every page."""
    mark = _ITSELF if job.is_itself else _OF_ORIGIN if job.subject == origin_of(job.scope_root) else _OF_PAGE
    return UrlRecord(job.subject + mark, state, Discovery(max(Source), scope_root=job.scope_root))


def is_sitemaps_record(record: UrlRecord) -> bool:
    return record.found.source == max(Source) and record.url.endswith((_OF_ORIGIN, _OF_PAGE, _ITSELF))


def sitemap_job_of(record: UrlRecord) -> SitemapJob:
    subject = record.url.removesuffix(_OF_ORIGIN).removesuffix(_OF_PAGE).removesuffix(_ITSELF)
    return SitemapJob(subject, record.found.scope_root, is_itself=record.url.endswith(_ITSELF))
