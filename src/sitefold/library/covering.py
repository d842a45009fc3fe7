"""Which crawl of a library already has what a caller asks to crawl."""

from collections.abc import Iterable
from contextlib import suppress

from sitefold.library.folder import Folder
from sitefold.model.errors import CrawlError
from sitefold.policy.sitemaps import is_llms_txt
from sitefold.settings import Choices
from sitefold.store import open_to_read
from sitefold.urls.scope import Scope


def folder_that_covers(url: str, scope: str, folders: Iterable[Folder]) -> Folder | None:
    """Of several, the one with the fewest pages, which is the quickest to refresh."""
    sizes = {}
    for folder in folders:
        with suppress(CrawlError):  # one that cannot be read covers nothing
            if (size := _size_if_it_covers(folder, url, scope)) is not None:
                sizes[folder] = size
    return min(sizes, key=sizes.__getitem__, default=None)


def _size_if_it_covers(folder: Folder, url: str, scope: str) -> int | None:
    with open_to_read(folder.path) as store:
        roots, starts = store.run.scope_roots(), store.reports.start_urls_and_targets()
    if not (url in starts or url in Scope("domain", roots)):  # most are ruled out here, at little cost
        return None
    status = folder.status(with_lists=False)
    settings = Choices().settings(status.settings)
    if not status.files or (scope == "host" and settings.scope == "path"):
        return None
    if url in starts:
        return status.files
    # A crawl that follows every link, but stopped early or has rules, covers only as much as it has reached.
    follows_all = settings.max_depth is None and not any(map(is_llms_txt, [url, *starts]))
    is_whole = status.ending == "complete" and not (settings.include or settings.exclude or settings.skip_words)
    is_in_scope = url in Scope(settings.scope, roots)
    return status.files if follows_all and is_in_scope and (is_whole or folder.page(url)) else None
