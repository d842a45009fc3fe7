"""What holds for a run as a whole: named values, the scope's roots and each origin's robots.txt."""

from typing import Any, Literal

import msgspec

from sitefold.model.records import RobotsCopy
from sitefold.store.queries import Queries

# `rules` is a digest of the settings that choose URLs, and `look` holds those that shape the files.
# `outage` describes the one that the run has found, and `not replaced` says that it kept the earlier crawl.
# `listing sitemaps` is how many listed pages in the last finished run.
# `ended` and `succeeded` are the times of the last crawl that came to its end, and of the last that had no problem.
Name = Literal[
    "start_urls", "started", "finished", "rebuilding", "rules", "rule reasons", "look",
    "fleet crawl", "outage", "not replaced", "listing sitemaps", "logged in", "ended", "succeeded",
]  # fmt: skip


class RunTable(Queries):
    def get(self, name: Name) -> Any:
        return msgspec.json.decode(self._value("SELECT value FROM meta WHERE name = ?", name) or "null")

    def set(self, name: Name, value: object) -> None:
        self._execute("REPLACE INTO meta VALUES (?, ?)", (name, msgspec.json.encode(value).decode()))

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
