"""What holds for a run as a whole: named values, the scope's roots and each origin's robots.txt."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Generic, Self, TypeVar, overload

import msgspec

from sitefold.model.records import RobotsCopy
from sitefold.store.queries import Queries

Value = TypeVar("Value")


class RunValue(Generic[Value]):
    """An attribute of `RunTable` that is a row of JSON in the table `meta`."""

    def __init__(self, key: str, unset: Value) -> None:
        self.key = key
        self._unset = unset

    def decode(self, text: str | None) -> Value:
        value: Value | None = msgspec.json.decode(text or "null")
        return copy(self._unset) if value is None else value

    @overload
    def __get__(self, run: None, owner: type) -> Self: ...
    @overload
    def __get__(self, run: "RunTable", owner: type) -> Value: ...
    def __get__(self, run: "RunTable | None", owner: type) -> Self | Value:
        return self if run is None else self.decode(run._value("SELECT value FROM meta WHERE name = ?", self.key))

    def __set__(self, run: "RunTable", value: Value) -> None:
        run._execute("REPLACE INTO meta VALUES (?, ?)", (self.key, msgspec.json.encode(value).decode()))


class RunTable(Queries):
    start_urls = RunValue[list[str]]("start_urls", [])
    started = RunValue[float]("started", 0)
    finished = RunValue[float | None]("finished", None)  # None while a run is under way
    ended = RunValue[float | None]("ended", None)  # when the last crawl did, well or badly
    succeeded = RunValue[float | None]("succeeded", None)
    rebuilding = RunValue[bool]("rebuilding", False)
    rules = RunValue[str | None]("rules", None)  # a digest of the settings that choose URLs
    rule_reasons = RunValue[Sequence[str]]("rule reasons", [])
    look = RunValue[dict[str, Any]]("look", {})  # the settings that shape the files
    logged_in = RunValue[bool | None]("logged in", None)
    fleet_crawl = RunValue[int | None]("fleet crawl", None)
    outage = RunValue[str | None]("outage", None)  # the one that this run has found, in words
    not_replaced = RunValue[bool]("not replaced", False)  # this run has kept the earlier crawl
    listing_sitemaps = RunValue[int]("listing sitemaps", 0)  # how many listed pages in the last finished run

    def are_sitemaps_read(self, subject: str) -> bool:
        return bool(self._value("SELECT 1 FROM meta WHERE name = 'sitemaps read ' || ?", subject))

    def mark_sitemaps_read(self, subject: str) -> None:
        self._execute("REPLACE INTO meta VALUES ('sitemaps read ' || ?, 'true')", (subject,))

    def mark_sitemap_listing(self, url: str) -> None:
        """It lists some pages."""
        self._execute("REPLACE INTO meta VALUES ('sitemap listing ' || ?, 'true')", (url,))

    def count_listing_sitemaps(self) -> int:
        return int(self._value("SELECT count(*) FROM meta WHERE name LIKE 'sitemap listing %'"))

    def forget_sitemaps(self) -> None:
        self._execute("DELETE FROM meta WHERE name LIKE 'sitemaps read %' OR name LIKE 'sitemap listing %'")

    def scope_roots(self) -> list[str]:
        """Those of this run."""
        return self._column("SELECT url FROM anchors WHERE current")

    def earlier_scope_roots(self) -> list[str]:
        return self._column("SELECT url FROM anchors WHERE NOT current")

    def add_scope_root(self, url: str) -> None:
        self._execute("REPLACE INTO anchors VALUES (?, 1)", (url,))

    def make_scope_roots_earlier(self) -> None:
        self._execute("UPDATE anchors SET current = 0")

    def forget_earlier_scope_roots(self) -> None:
        self._execute("DELETE FROM anchors WHERE NOT current")

    async def load_robots(self, origin: str) -> RobotsCopy | None:
        found = self._row("SELECT body, fetched FROM robots WHERE origin = ?", origin)
        return RobotsCopy(*found) if found else None

    async def save_robots(self, origin: str, copy: RobotsCopy) -> None:
        self._execute("REPLACE INTO robots VALUES (?, ?, ?)", (origin, copy.fetched, copy.body))
