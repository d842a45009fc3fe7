"""Each host's templates, and the pages that they can be learnt from."""

from collections.abc import Iterator

from sitefold.policy.templates import SampleCandidate
from sitefold.store.queries import HAS_PAGE, IS_JUNK, QUEUE_ORDER, Queries

SMALL_SAMPLE = b"small"  # before the digest of one

_CANDIDATE = f"words NOTNULL AND {HAS_PAGE} AND NOT {IS_JUNK}"
# These come last, since they are fetched or judged late, when the sample has long been taken.
_MAY_BE_JUNK = "shape NOTNULL OR signs NOTNULL"


class TemplateTable(Queries):
    def of_host(self, host: str) -> list[bytes]:
        return self._column("SELECT template FROM templates WHERE host = ? ORDER BY position", host)

    def sample_digests(self, host: str) -> list[bytes | None]:
        """By position; None for a template that is kept for good."""
        return self._column("SELECT sample FROM templates WHERE host = ? ORDER BY position", host)

    def put(self, host: str, position: int, sample_digest: bytes, template: bytes) -> None:
        """Those behind it go, since they came from the pages that the old one left."""
        self._execute("DELETE FROM templates WHERE host = ? AND position >= ?", (host, position))
        self._execute("INSERT INTO templates VALUES (?, ?, ?, ?)", (host, position, sample_digest, template))

    def keep_all(self) -> None:
        """But for those of small samples, which must give way once the site has grown."""
        self._execute("UPDATE templates SET sample = NULL WHERE instr(sample, ?) != 1", (SMALL_SAMPLE,))

    def delete_all(self) -> None:
        self._execute("DELETE FROM templates")

    def delete_provisional(self, position: int, *, but_for: list[str]) -> bool:
        """From `position` on. Return whether there were any."""
        provisional = "FROM templates WHERE sample NOTNULL AND position >= ?"
        hosts = set(self._column(f"SELECT host {provisional}", position)).difference(but_for)
        self._execute_many(f"DELETE {provisional} AND host = ?", [(position, host) for host in hosts])
        return bool(hosts)

    def hosts_to_learn(self, min_pages: int) -> list[str]:
        query = f"""SELECT host FROM urls WHERE {_CANDIDATE} GROUP BY host HAVING count(*) >= ?
                    EXCEPT SELECT host FROM templates WHERE sample IS NULL"""
        return self._column(query, min_pages)

    def candidates(self, host: str, position: int) -> Iterator[SampleCandidate]:
        """The pages that fit no template before `position`, in the order of the queue."""
        unmatched = "EXISTS (SELECT 1 FROM pages WHERE pages.id = urls.id AND ifnull(fit, ?2) >= ?2)"
        query = f"""SELECT id, exact, {QUEUE_ORDER} FROM urls WHERE host = ?1 AND {_CANDIDATE}
                    AND (?2 = 0 OR {unmatched}) ORDER BY {_MAY_BE_JUNK}, {QUEUE_ORDER}, url"""
        return (SampleCandidate(row[0], row[1], row[2:]) for row in self._execute(query, (host, position)))

    def unmatched_pages(self, host: str, but_for_key: bytes) -> list[int]:
        query = (
            f"SELECT id FROM urls JOIN pages USING (id) WHERE host = ? AND {_CANDIDATE} AND fit IS NULL AND stamp != ?"
        )
        return self._column(query, host, but_for_key)
