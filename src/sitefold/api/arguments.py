"""Check the start URLs and keywords that a program gives."""

import os
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches

from msgspec.structs import replace

from sitefold.model.errors import UsageError
from sitefold.pipeline.options import check_selectors
from sitefold.settings import BY_NAME, Choices, read_choices
from sitefold.urls.start_urls import start_url

_HOOKS = ("url_filter", "processors", "on_event")


def start_urls(given: str | Iterable[str]) -> list[str]:
    texts = list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"expected a URL as str, not {type(text).__name__}")
    if not texts:
        raise UsageError("give at least one start URL")
    return [start_url(str(text)) for text in texts]


def read_keywords(keywords: Mapping[str, object], allowed: Collection[str] = BY_NAME, work: str = "") -> Choices:
    """The environment counts, and `.env` does not. Pages are converted in this process unless `workers` is given."""
    for name in keywords.keys() - BY_NAME.keys():
        if (meant := get_close_matches(name, [*BY_NAME, *_HOOKS], 1)) and meant[0] in _HOOKS:
            raise TypeError(f"no setting is called {name!r}; did you mean {meant[0]!r}?")
    choices = replace(read_choices(keywords, os.environ), defaults={"workers": 0})
    for name in sorted(keywords.keys() - set(allowed)):
        raise TypeError(f"{name!r} is a setting of a crawl, not of {work}")
    check_selectors(choices.settings())
    return choices
