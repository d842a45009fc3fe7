"""A crawl's latest changes as an Atom feed (RFC 4287)."""

import re
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from html import escape
from itertools import islice
from xml.etree.ElementTree import Element, SubElement, tostring

from sitefold.library.answers import Change
from sitefold.library.folder import Folder

_MAX_ENTRIES = 100
MAX_DIFF = 20_000  # characters of a change, here and in a webhook's post
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def atom_feed(folder: Folder, own_url: str) -> bytes:
    """The newest run first. The first run is left out, since all its pages are new."""
    status = folder.status(with_lists=False)
    identity = f"{folder.name} {status.start_urls[:1]}"
    changes = list(islice(_latest_changes(folder), _MAX_ENTRIES))
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _describe(feed, identity, f"Changes in {folder.name}", changes[0][0] if changes else status.ended)
    SubElement(feed, "link", rel="self", href=own_url)
    SubElement(SubElement(feed, "author"), "name").text = "Sitefold"
    for ended, change in changes:
        entry = SubElement(feed, "entry")
        title = f"{change.change.capitalize()}: {change.title or change.url}"
        _describe(entry, f"{identity} {change.run} {change.url} {change.hash}", title, ended)
        SubElement(entry, "link", href=change.url)
        diff = (change.diff or "The text of the earlier version is not kept.")[:MAX_DIFF]
        SubElement(entry, "content", type="html").text = _NOT_IN_XML.sub("", f"<pre>{escape(diff)}</pre>")
    return bytes(tostring(feed, "utf-8", xml_declaration=True))


def _latest_changes(folder: Folder) -> Iterator[tuple[datetime | None, Change]]:
    for run in reversed(folder.runs()[1:]):
        if run.added or run.changed or run.removed:
            with folder.changes(run.run - 1, run.run, diff=True) as feed:
                yield from ((run.ended, change) for change in feed.changes if change.cause == "site")


def _describe(element: Element, identity: str, title: str, updated: datetime | None) -> None:
    SubElement(element, "id").text = uuid.uuid5(uuid.NAMESPACE_URL, identity).urn
    SubElement(element, "title").text = _NOT_IN_XML.sub("", title)
    SubElement(element, "updated").text = (updated or datetime.now(UTC)).isoformat(timespec="seconds")
