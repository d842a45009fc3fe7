"""Find the user's Chromium or Chrome."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from sitefold.events import Reason
from sitefold.fetch.reply import FetchError
from sitefold.settings import Settings

_HEADLESS_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")  # they spend no CPU on a window
_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
_MAC_APPLICATIONS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_ROOTS = ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")
_WINDOWS_PROGRAMS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)


def find_program(chosen: Path | None) -> str | None:
    """None leaves it to Playwright, which may have downloaded one."""
    if chosen is None:
        return _first_program([*_HEADLESS_SHELLS, *_COMMANDS, *usual_places(sys.platform)])
    inside_bundle = chosen / "Contents/MacOS" / chosen.stem
    if program := _first_program([chosen.absolute(), chosen, inside_bundle]):
        return program
    raise FetchError(Reason.NEEDS_BROWSER, f"it needs a browser, and --browser {chosen} is not a program")


def has_browser(settings: Settings) -> bool:
    with suppress(FetchError):
        return bool(find_spec("playwright") and find_program(settings.browser))
    return False


def usual_places(platform: str) -> Iterator[Path]:
    """Where installers put a browser without adding it to PATH."""
    if platform == "darwin":
        folders = (Path("/Applications"), Path.home() / "Applications")
        yield from (folder / f"{name}.app/Contents/MacOS/{name}" for name in _MAC_APPLICATIONS for folder in folders)
    elif platform == "win32":
        roots = [os.environ[name] for name in _WINDOWS_ROOTS if name in os.environ]
        yield from (Path(root, program) for program in _WINDOWS_PROGRAMS for root in roots)


def _first_program(candidates: list[str | Path]) -> str | None:
    return next(filter(None, (shutil.which(str(candidate)) for candidate in candidates)), None)
