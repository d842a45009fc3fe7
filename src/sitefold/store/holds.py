"""Since when each URL has been held back. A crawl that replaces another keeps these rows."""

from collections.abc import Mapping

from sitefold.policy.holding import Hold
from sitefold.store.queries import Queries


class HoldTable(Queries):
    def all(self) -> Mapping[str, Hold]:
        rows = self._execute("SELECT url, since, reply, same_since FROM held_back")
        return {url: Hold(*values) for url, *values in rows}

    def put(self, url: str, hold: Hold | None) -> None:
        if hold:
            self._put("held_back", url, *hold)
        else:
            self._execute("DELETE FROM held_back WHERE url = ?", (url,))

    def forget_answered(self) -> None:
        """At the end of a run. A night without an answer, such as a 503, does not start the count again."""
        self._execute("DELETE FROM held_back WHERE NOT ifnull((SELECT passing FROM urls WHERE url = held_back.url), 0)")
