"""Which of the user's headers are credentials, and how those of a run join those that a folder keeps."""

import re
from collections.abc import Sequence

# Any header may carry a token, so only those that the standards give another meaning are taken for harmless.
_NO_SECRET = re.compile(
    r"(?i)(accept(-language|-encoding|-charset)?|user-agent|from|host|origin|dnt|cache-control|pragma|prefer|priority"
    r"|connection|content-type|save-data|upgrade-insecure-requests|x-requested-with|sec-(gpc|fetch-[\w-]+|ch-[\w-]+))"
    r"\s*:|referer\s*:[^?#@;]*$"
)
# What `--header "Authorization: Bearer $TOKEN"` comes to if the variable is not set.
_NO_VALUE = re.compile(r"(?i)([^:]*:\s*(bearer|basic|token)?|\s*cookie\s*:\s*[\w.-]+=;?)\s*$")


def is_secret(header: str) -> bool:
    return not _NO_SECRET.match(header.strip())


def is_credential(header: str) -> bool:
    return is_secret(header) and not _NO_VALUE.match(header)


def merged_headers(kept: Sequence[str], given: Sequence[str] | None) -> tuple[str, ...]:
    """By name, so that a run which brings only its credentials keeps the others. An empty one clears them all."""
    if given is None:
        return tuple(kept)
    names = set(map(_name, given))
    staying = [header for header in kept if _name(header) not in names] if given and all(given) else []
    return (*staying, *filter(None, given))


def _name(header: str) -> str:
    return header.partition(":")[0].strip().lower()
