"""Other settings for the content, tried on one stored page. Nothing is saved."""

from dataclasses import dataclass

from msgspec.structs import replace

from sitefold.events import Failed
from sitefold.extract.regions import Region, regions_of
from sitefold.library.diffs import Hunk, hunks_between
from sitefold.library.explaining import stored_task
from sitefold.library.viewing import PagePart, reading_of
from sitefold.model.errors import CrawlError
from sitefold.model.pages import PAGE_TYPE
from sitefold.pipeline.options import check_selectors, convert_options_for
from sitefold.read import read, tree_of
from sitefold.settings import Settings
from sitefold.store import Store


@dataclass(frozen=True, slots=True)
class Trial:
    reading: PagePart
    hunks: list[Hunk]  # from the saved text to this
    unmatched: list[str]  # which of `select` and `remove` matched nothing
    regions: list[Region]  # what they could name


def try_settings(store: Store, url: str, settings: Settings) -> Trial:
    check_selectors(settings)
    task = stored_task(store, url)
    if task.mime_type != PAGE_TYPE:
        raise CrawlError("these settings are for web pages, and this is a document")
    assert task.convert_options
    options = replace(convert_options_for(settings), templates=task.convert_options.templates)
    if isinstance(result := read(replace(task, convert_options=options)), Failed):
        raise CrawlError(result.message)
    page = result.page
    assert page
    markdown = page.markdown.decode().strip("\n")
    matched = {"select": page.select_matched, "remove": page.remove_matched}
    return Trial(
        reading_of(markdown),
        hunks_between(store.pages.page(task.url).markdown, markdown),
        [name for name in matched if getattr(settings, name) and not matched[name]],
        regions_of(tree_of(task)),
    )
