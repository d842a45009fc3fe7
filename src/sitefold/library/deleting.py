"""Delete a crawl: all that Sitefold wrote, and nothing that the user did."""

import shutil
from contextlib import suppress
from pathlib import Path

from sitefold.output.edits import EditGuard
from sitefold.output.index import files_in_index
from sitefold.store import STATE_FOLDER, open_to_write


def delete_crawl(folder: Path) -> None:
    """The state goes last, so that a deletion which was cut short can be repeated."""
    with open_to_write(folder, discard_damaged=True) as store:
        if not store.run.start_urls:  # the state is lost, or its first run never began
            store.files.add_orphans(files_in_index(folder))
        elif store.earlier.hold_whole_crawl():
            store.earlier.restore_crawl()
        guard = EditGuard(store, lambda _: None)
        guard.recognize_unrecorded()
        for file in [*store.files.names(), *store.files.orphans()]:
            guard.remove(file)
    with suppress(OSError):
        (folder / "index.jsonl").unlink(missing_ok=True)
        shutil.rmtree(folder / STATE_FOLDER)
        folder.rmdir()
