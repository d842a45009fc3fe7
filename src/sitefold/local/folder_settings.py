"""Read and write the settings that a folder keeps. They have a file of their own, so that they outlast its state."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from sitefold.model.errors import CrawlError, UsageError
from sitefold.settings import Choices, read_choices
from sitefold.settings.kept import Kept, settings_to_keep
from sitefold.store import STATE_FOLDER, Store, open_to_read

_FILE = f"{STATE_FOLDER}/settings.json"


def read_kept(folder: Path, choices: Choices) -> Kept:
    """Nothing, for a run with --defaults."""
    if choices.given.get("defaults"):
        return Kept()
    try:
        kept = msgspec.json.decode((folder / _FILE).read_bytes(), type=Kept)
        settings, last_crawl = (read_choices(values, {}).given for values in (kept.settings, kept.last_crawl))
    except (FileNotFoundError, NotADirectoryError):
        return _kept_by_state(folder, choices)
    except OSError as error:
        raise CrawlError(f"cannot read {folder}: {str(error.strerror).lower()}") from None
    except (ValueError, TypeError) as error:
        raise CrawlError(f"cannot read {folder / _FILE} ({error}); --defaults forgets these settings") from None
    return replace(kept, settings=settings, last_crawl=last_crawl)


def write_kept(store: Store, kept: Kept) -> None:
    """Call before the run's first commit. Each run of a folder crawled with credentials closes it again."""
    if kept.logged_in:
        store.close_to_others()
    file = store.folder / _FILE
    text = msgspec.json.format(msgspec.json.encode(kept)) + b"\n"
    if file.is_file() and file.read_bytes() == text:
        return
    with (draft := file.with_suffix(".new")).open("wb") as stream:
        stream.write(text)
        stream.flush()
        os.fsync(stream.fileno())  # an empty file would stop every later run
    draft.replace(file)


def require_log_in(folder: Path, kept: Kept, *, has_credentials: bool) -> None:
    """To a stranger a private site looks empty or closed, and its pages would be taken for removed."""
    if kept.logged_in and not has_credentials:
        raise UsageError(
            f"{folder} was crawled with credentials, and this run has none; "
            "give --cookies or --header again, or --defaults to go on without a log-in"
        )


def _kept_by_state(folder: Path, choices: Choices) -> Kept:
    """For a folder of an earlier release, whose state knows only how its files were written."""
    with suppress(CrawlError), open_to_read(folder) as store:  # a new folder has none, and the run reports any fault
        settings = settings_to_keep({}, read_choices(store.run.look, {}))
        # Any header counted as a log-in then.
        logged_in = bool(store.run.logged_in) and not choices.given.get("header")
        return Kept(settings, logged_in=logged_in, has_all_rules=False)
    return Kept()
