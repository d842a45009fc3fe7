"""Firecrawl's change tracking: compare a document with the last scrape of its URL."""

import hmac
import time
from datetime import UTC, datetime
from typing import Any

import msgspec

from sitefold.library.diffs import Hunk, hunks_between, unified
from sitefold.policy.sameness import line_key
from sitefold.service.documents import ScrapeOptions
from sitefold.store.service import ServiceTables

_LINE_TYPES = {" ": "normal", "-": "del", "+": "add"}


def track(document: dict[str, Any], options: ScrapeOptions, tables: ServiceTables, secret: bytes) -> None:
    """Add `changeTracking`, if it was asked for. Call in the transaction that stores the document, if any does."""
    url, status = document["metadata"]["url"], document["metadata"]["statusCode"]
    if "changeTracking" not in options.formats or status not in (200, 404, 410):  # an outage is no change
        return
    # Other options would make false changes, and other headers may show one caller's page to another.
    chosen = [options.settings.get(name) for name in ("content", "select", "remove", "header")]
    key = hmac.digest(secret, msgspec.json.encode([url, options.tag, chosen]), "sha256")
    scraped, old = tables.tracked.last(key) or (None, "")
    new = document["markdown"]
    hunks = hunks_between(old, new, line_key([], [])) if old and old != new else []
    tracking: dict[str, Any] = {
        "changeStatus": "removed" if status != 200 else "new" if not old else "changed" if hunks else "same",
        "previousScrapeAt": scraped and datetime.fromtimestamp(scraped, UTC),
        "visibility": "visible",
    }
    if options.wants_diff and hunks:
        files = [{"from": "previous", "to": "current", "chunks": list(map(_chunk, hunks))}]
        tracking["diff"] = {"text": unified(hunks, "previous", "current"), "json": {"files": files}}
    tables.tracked.put(key, time.time(), new)
    document["changeTracking"] = tracking


def _chunk(hunk: Hunk) -> dict[str, Any]:
    changes = []
    old, new = hunk.old_start, hunk.new_start
    for line in hunk.lines:
        numbers = {"ln1": old, "ln2": new} if line.sign == " " else {"ln": old if line.sign == "-" else new}
        kind = _LINE_TYPES[line.sign]
        changes.append({"type": kind, kind: True, **numbers, "content": line.sign + line.text})
        old, new = old + (line.sign != "+"), new + (line.sign != "-")
    return {"content": hunk.header, "changes": changes}
