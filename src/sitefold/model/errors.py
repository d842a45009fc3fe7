"""Errors whose message is one line, fit to show to a user."""

import re

from sitefold.events import Failed, Reason, Skipped

# A password may hold any character, and a token may stand alone. A path such as /@ann is neither.
_LOGIN = r"""(?x) (?<=://) [^\s/:@]* : (?!\d+\b) .* @ | (?<![^\s'"/=]) [^\s'"/:@]+ : (?!/|\d+/) \S* @
    | (?:(?<=:/)|(?<=://)|(?<=^//)) [^\s/]+ @ | ^ [^\s/:]+ (?::[^\s/][^/]*)? @"""
_SECRET_PARAMETER = r"""(?i)([?&][\w-]*(?:key|token|password|secret|signature|credential)=)[^\s&'"`]+"""


class CrawlError(Exception):
    """The crawl cannot start or go on. What it had stored is safe."""


class UsageError(CrawlError, ValueError):
    """A setting, an argument or an input file is wrong."""


class DocumentError(Exception):
    """A page or document cannot be read, for a reason that has a name."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


class NoPageError(CrawlError):
    """A folder has no such page, section or version."""


class NoCrawlError(CrawlError):
    """A folder has no state, or none yet."""


class UrlError(CrawlError):
    """One URL that was asked for gave no page."""

    def __init__(self, ending: Skipped | Failed, message: str) -> None:
        super().__init__(message)
        self.ending = ending


class ConflictError(CrawlError):
    """Not while things are as they are, as when a crawl is running or a name is taken."""


class BusyError(CrawlError):
    """There is too much work already."""


def hide_logins(message: str) -> str:
    """For any message that quotes a URL or what was typed, which may be a malformed URL or one in the wrong place."""
    return re.sub(_SECRET_PARAMETER, r"\1***", re.sub(_LOGIN, "***@", message))
