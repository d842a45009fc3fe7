"""Open a folder for a crawl that may take the place of the one in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sitefold.output.index import check_index_is_ours, files_in_index
from sitefold.store import Store, open_to_write


@contextmanager
def open_folder(folder: Path, *, replace: bool) -> Iterator[Store]:
    """With `replace`, the state is empty. The earlier crawl keeps its files until the final pass has a better one."""
    with open_to_write(folder, discard_damaged=replace) as store:
        if not store.run.start_urls:
            check_index_is_ours(folder)
            if replace:  # the state is lost, but the index still tells our files from the user's
                store.files.add_orphans(files_in_index(folder))
        if replace:
            store.earlier.move_crawl_aside()
        yield store
