"""The settings as keyword arguments, for type checkers. Written by scripts/make_settings.py; do not edit."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Literal, TypedDict

Texts = str | Iterable[str]


class Options(TypedDict, total=False):
    scope: Literal["path", "host", "domain", "any"]
    include: str | re.Pattern[str] | Iterable[str | re.Pattern[str]]
    exclude: str | re.Pattern[str] | Iterable[str | re.Pattern[str]]
    save: str | re.Pattern[str] | Iterable[str | re.Pattern[str]]
    skip_words: Texts
    max_url_length: int
    max_pages: int | None
    max_depth: int | None
    sitemaps: bool | None
    all_pages: bool
    no_trap_guard: bool
    output: str | os.PathLike[str] | None
    content: Literal["main", "full"]
    select: Texts
    remove: Texts
    field: Texts | Mapping[str, str]
    layout: Literal["hash", "tree"]
    front_matter: bool
    documents: bool
    images: bool
    keep_history: float | Literal["forever"]
    defaults: bool
    quick: bool
    fresh: bool
    prune: bool
    accept_changes: bool
    rate: float | Literal["auto"]
    concurrency: int
    timeout: float
    retries: int
    max_size: int
    user_agent: str
    robots_on_error: Literal["allow", "deny"]
    ignore_robots: bool
    header: Texts | Mapping[str, str]
    cookies: str | os.PathLike[str] | None
    proxy: str | None
    allow_private: bool
    render: Literal["auto", "always", "never"]
    browser: str | os.PathLike[str] | None
    workers: int | None
    debug: bool
