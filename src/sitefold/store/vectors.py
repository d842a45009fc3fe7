"""The vectors of a folder's summaries (see searching/summaries.py).

Each is stored by the hash of its text, so that no text is embedded twice.
"""

from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping

from sitefold.model.blobs import DamagedError
from sitefold.store.search_file import SearchTables

VECTORS_FILE = "vectors-{model}.sqlite"
_MAX_SECTIONS = 50  # for one summary, which a whole site may repeat
# A block has many vectors, since a search reads them all. It has a signed byte for each dimension of each.
_TABLES = [
    "TABLE meta (format TEXT, edition TEXT)",
    "TABLE summaries (section BLOB, hash INTEGER, PRIMARY KEY (section, hash)) WITHOUT ROWID",
    "INDEX summaries_by_hash ON summaries (hash)",
    "TABLE waiting (hash INTEGER PRIMARY KEY, text TEXT NOT NULL)",
    "TABLE blocks (id INTEGER PRIMARY KEY, hashes BLOB NOT NULL, vectors BLOB NOT NULL)",
]


class Vectors(SearchTables):
    def create(self) -> None:
        if not self._has_table("meta"):
            self.begin(to_write=True)
            if not self._has_table("meta"):
                for definition in _TABLES:
                    self._execute(f"CREATE {definition}")
                self._execute("INSERT INTO meta VALUES ('', NULL)")
            self.begin()

    def follows(self, summary_format: str, edition: str | None) -> bool:
        """Does it have the summaries of this edition of the word index? They may still wait for their vectors."""
        query = "SELECT format = ? AND edition = ? FROM meta"
        return bool(self._value(query, summary_format, edition))

    # Following the word index

    def begin_update(self, summary_format: str) -> None:
        """With another format, summaries are made anew, but those with the same text keep their vectors."""
        self.begin(to_write=True)
        if not self._value("SELECT format = ? FROM meta", summary_format):
            self._execute("DELETE FROM summaries")
        self._execute("UPDATE meta SET format = ?, edition = NULL", (summary_format,))

    def sections(self) -> set[bytes]:
        return set(self._column("SELECT DISTINCT section FROM summaries"))

    def hashes(self) -> set[int]:
        """Of the texts that have a vector."""
        return {each for (hashes,) in self._execute("SELECT hashes FROM blocks") for each in array("q", hashes)}

    def add_section(self, section: bytes, texts: Mapping[int, str], embedded: Collection[int]) -> None:
        self._execute_many("INSERT OR IGNORE INTO summaries VALUES (?, ?)", [(section, each) for each in texts])
        new = [(each, text) for each, text in texts.items() if each not in embedded]
        self._execute_many("INSERT OR IGNORE INTO waiting VALUES (?, ?)", new)

    def end_update(self, gone: Iterable[bytes], edition: str | None) -> None:
        """Forget the sections that are gone, and every text and vector that no section has."""
        self._execute_many("DELETE FROM summaries WHERE section = ?", zip(gone))
        self._execute("DELETE FROM waiting WHERE hash NOT IN (SELECT hash FROM summaries)")
        used = set(self._column("SELECT hash FROM summaries"))
        for block, hashes in self._execute("SELECT id, hashes FROM blocks").fetchall():
            if not used.issuperset(array("q", hashes)):
                vectors = self._value("SELECT vectors FROM blocks WHERE id = ?", block)
                size = len(vectors) * 8 // len(hashes)
                all_of_them = {each: vectors[n * size : (n + 1) * size] for n, each in enumerate(array("q", hashes))}
                self._execute("DELETE FROM blocks WHERE id = ?", (block,))
                self._add_block({each: vector for each, vector in all_of_them.items() if each in used})
        self._execute("UPDATE meta SET edition = ?", (edition,))
        self.begin()

    # Embedding. The file is not locked while the model works.

    def count_waiting(self) -> int:
        self.begin()
        count = int(self._value("SELECT count(*) FROM waiting"))
        self.end()
        return count

    def take_waiting(self, limit: int) -> dict[int, str]:
        """From a random place, so that two processes share the work."""
        self.begin()
        query = "SELECT * FROM waiting WHERE hash >= (SELECT random()) LIMIT ?"
        texts = dict(self._execute(query, (limit,))) or dict(self._execute("SELECT * FROM waiting LIMIT ?", (limit,)))
        self.end()
        return texts

    def put(self, vectors: Mapping[int, bytes]) -> None:
        self.begin(to_write=True)
        done = "DELETE FROM waiting WHERE hash = ?"
        self._add_block({each: vector for each, vector in vectors.items() if self._execute(done, (each,)).rowcount})
        self.end()

    # Searching

    def blocks(self, dimensions: int) -> Iterator[tuple[bytes, bytes]]:
        """The hashes, of eight bytes each, and the vectors."""
        for hashes, vectors in self._execute("SELECT hashes, vectors FROM blocks"):
            if len(hashes) * dimensions != len(vectors) * 8:
                raise DamagedError
            yield hashes, vectors

    def sections_with(self, text_hash: int) -> list[bytes]:
        return self._column("SELECT section FROM summaries WHERE hash = ? LIMIT ?", text_hash, _MAX_SECTIONS)

    def _add_block(self, vectors: Mapping[int, bytes]) -> None:
        if vectors:
            block = (array("q", vectors).tobytes(), b"".join(vectors.values()))
            self._execute("INSERT INTO blocks VALUES (NULL, ?, ?)", block)
