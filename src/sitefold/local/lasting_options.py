"""An option given to `rebuild` holds for later crawls of the folder, until one of them gives it too."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from sitefold.model.errors import CrawlError
from sitefold.settings import FILE_SETTINGS, Settings
from sitefold.store import Store, open_to_read, open_to_write


def given_names(options: Mapping[str, object]) -> frozenset[str]:
    """Of those that shape the files. Settings cannot tell a default from the same value given on purpose."""
    return frozenset(name for name in FILE_SETTINGS if options.get(name) is not None)


def keep_options(store: Store, settings: Settings, given: frozenset[str]) -> None:
    kept = store.run.get("lasting options") or {}
    store.run.set("lasting options", kept | {name: getattr(settings, name) for name in sorted(given)})


def with_lasting_options(folder: Path, settings: Settings, given: frozenset[str]) -> Settings:
    """The settings for a crawl. The folder forgets the options that this crawl replaces."""
    if settings.fresh:
        return settings
    with suppress(CrawlError):  # a folder that is new has none, and the crawl reports any other fault
        with open_to_read(folder) as store:
            stored = store.run.get("lasting options") or {}
        kept = {name: value for name, value in stored.items() if name not in given}
        settings = replace(settings, **kept)
        if kept != stored:
            with open_to_write(folder, create=False) as store:
                store.run.set("lasting options", kept)
                store.commit()
    return settings
