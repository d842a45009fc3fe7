"""The text of the tools' replies, none of which is longer than a model can take in."""

from collections.abc import Iterable
from itertools import islice

from sitefold.library.answers import Hit, breadcrumb
from sitefold.library.folder import Folder
from sitefold.library.library import Library
from sitefold.library.reading import PageText
from sitefold.model.errors import CrawlError, NoCrawlError, UsageError

MAX_REPLY = 20_000  # characters
_MAX_PART = MAX_REPLY - 200  # the rest is for the lines that say where it begins, and how to go on
_MAX_PLACE = 300
_MAX_CHANGES = 200
_MAX_PASSAGE = 4000
_NEXT_STEPS = {
    None: "Call `crawl` with this URL to resume it.",
    "page-limit": "It reached its page limit. For the pending pages, call `crawl` with a larger max_pages.",
}


def part_of(text: str, offset: int) -> str:
    """From `offset` to the end, or else to the end of a paragraph, a line or a word."""
    if offset >= len(text) > 0:
        raise UsageError(f"the offset is beyond the end: the text has {len(text)} characters")
    end = offset + _MAX_PART
    if len(text) <= end:
        return text[offset:]
    breaks = (text.rfind(mark, end - _MAX_PART // 4, end) + len(mark) for mark in ("\n\n", "\n", " "))
    end = next((place for place in breaks if place > offset + 1), end)
    return f"{text[offset:end]}\n\n{len(text) - end} more characters follow. To go on, call again with offset={end}"


def page_part(page: PageText, url: str, offset: int | None) -> str:
    """The first part begins at the URL's anchor."""
    if offset or not (start := page.offset_of(url)):
        return part_of(page.text, offset or 0)
    return (
        f"[From the URL's anchor on. Without the anchor, the page comes from its top.]\n\n{part_of(page.text, start)}"
    )


def hits_text(hits: Iterable[Hit], notes: list[str]) -> str:
    """As many whole hits as fit, the best first."""
    ending = "".join(f"\n\n{note}" for note in notes)[:_MAX_PASSAGE]
    text = ""
    for number, hit in enumerate(hits, 1):
        passage = hit.markdown
        if len(passage) > _MAX_PASSAGE:
            passage = f"{passage[:_MAX_PASSAGE]}\n[The section goes on; `read` gives the whole page.]"
        entry = f"[{number}] {breadcrumb(hit)[:_MAX_PLACE]}\nURL: {hit.link}\n\n{passage}"
        longer = f"{text}\n\n-----\n\n{entry}" if text else entry[: _MAX_PART - len(ending)]
        if len(longer) + len(ending) > _MAX_PART:
            return f"{text}{ending}\n\nFurther passages did not fit in this reply."
        text = longer
    return (text or "No passage matches. Try other words, such as those that the site itself would use.") + ending


def crawl_text(library: Library, folder: Folder) -> str:
    """Where a crawl stands."""
    is_running = library.is_running(folder)  # first: a crawl that ends meanwhile must not pass for a stopped one
    state = "running" if is_running else "unfinished"
    lines = []
    try:
        status = folder.status(with_lists=False)
        if status.finished and status.ended and not is_running:
            state = f"finished at {status.ended:%Y-%m-%d %H:%M} UTC"
        counts = (f"{count} {name}" for name, count in status.outcomes.items() if count or name == "saved")
        lines = [f"Start URL: {next(iter(status.start_urls), 'none')}", f"Pages: {', '.join(counts)}"]
        if not is_running:
            lines += filter(None, [status.problem, _NEXT_STEPS.get(status.ending)])
    except NoCrawlError:  # it is about to begin
        pass
    except CrawlError as error:
        lines.append(str(error))
    if (run := library.latest_run(folder)) and run.error:
        lines.append(f"Its last run could not go on: {run.error}")
    return "\n  ".join([f"{folder.name}: {state}", *lines])


def changes_text(folder: Folder, since: int | str | None, url: str | None) -> str:
    """Only a page that is asked for by its URL is shown whole if it was added or removed."""
    with folder.changes(since, urls=[url] if url else (), diff=True) as feed:
        lines = [f"{folder.name}, from run {feed.since} to run {feed.run}:"]
        for change in islice(feed.changes, _MAX_CHANGES):
            lines.append(f"{change.change}: {change.url}")
            if change.diff and (url or change.change == "changed"):
                lines.append(change.diff if url else _shortened(change.diff))
        if next(feed.changes, None):
            lines.append("More pages changed; ask for a later `since`, or for one `url`.")
    return "\n".join(lines if len(lines) > 1 else [*lines, "No page changed."])


def _shortened(diff: str) -> str:
    return diff if len(diff) <= _MAX_PASSAGE else f"{diff[:_MAX_PASSAGE]}\n[It goes on; ask for this `url`.]\n"
