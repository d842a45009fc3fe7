"""The state of an output folder, in SQLite. Every SQL statement is here, behind a method named for its question."""

from sitefold.store.opening import is_being_written, open_to_read, open_to_write
from sitefold.store.store import STATE_FOLDER, Store

__all__ = ["STATE_FOLDER", "Store", "is_being_written", "open_to_read", "open_to_write"]
