"""Crawl a website into clean Markdown.

    from sitefold import Crawler

    for page in Crawler("https://example.com").iter_pages():
        print(page.title, page.markdown)

These names are public, and so are those of `sitefold.events` and `sitefold.processors`. No other module is.
"""

from sitefold.version import VERSION as __version__  # noqa: N811

# `open` is public too, but `import *` must not hide the built-in one.
__all__ = [
    "Change",
    "CrawlError",
    "CrawlResult",
    "Crawler",
    "Explanation",
    "Hit",
    "Page",
    "RemovedText",
    "SavedCrawl",
    "Status",
    "UsageError",
    "__version__",
    "aget",
    "changes",
    "convert",
    "get",
    "search",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sitefold.api import (
        Change,
        Crawler,
        CrawlError,
        CrawlResult,
        Explanation,
        Hit,
        Page,
        RemovedText,
        SavedCrawl,
        Status,
        UsageError,
        aget,
        changes,
        convert,
        get,
        search,
    )
    from sitefold.api import open as open
else:
    # The command and every worker import this package, and must not pay for the library.
    def __getattr__(name):
        if name not in (*__all__, "open"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from sitefold import api

        return getattr(api, name)

    def __dir__():
        return sorted({*globals(), *__all__, "open"})
