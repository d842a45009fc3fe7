"""What a command that reads a crawl says if the crawl has not finished."""

from sitefold.cli.terminal import warn
from sitefold.store import Store, is_being_written


def warn_if_unfinished(store: Store, effect: str = "pages may be missing or may yet change") -> None:
    if not store.run.get("finished"):
        state = "is still running" if is_being_written(store.folder) else "is unfinished"
        warn(f"the crawl in {store.folder} {state}, so {effect}.")
