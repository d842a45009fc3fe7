"""The word index: each page's sections, and their words in FTS5."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from itertools import chain
from math import log
from typing import Generic, NamedTuple, TypeVar
from unicodedata import unidata_version

import msgspec

from sitefold.model.blobs import pack, unpack
from sitefold.store.search_file import SearchTables

Value = TypeVar("Value")

INDEX_FILE = "search.sqlite"
# Of the tables, and of how pages become sections and words. An index of another format is built again.
_FORMAT = f"3, Unicode {unidata_version}"
# Marks count as letters, or the words of Indian scripts would fall apart.
_TOKENIZER = "tokenize = \"porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'\""
_NEAR = 5  # words
_ROWS_A_STATEMENT = 4000


class Columns(NamedTuple, Generic[Value]):
    """A section's words by where they stand, or the weight of each place."""

    title: Value
    parents: Value  # the headings above its own
    heading: Value
    text: Value
    links: Value
    defined: Value


class Chunk(NamedTuple):
    id: str
    url: str
    title: str
    headings: list[str]
    markdown: str
    anchor: str | None


class IndexedSection(NamedTuple):
    chunk: Chunk
    words: Columns[str]
    is_bare: bool  # it is only its heading


class IndexedPage(NamedTuple):
    key: str
    canonical: str | None
    sections: list[IndexedSection]


class Place(NamedTuple):
    """What ranking needs to know of a section."""

    id: bytes
    number: int  # in its page
    url: str
    title: str
    canonical: str | None
    is_bare: bool


_COLUMNS = ", ".join(Columns._fields)
_MARKS = ", ?" * len(Columns._fields)
_STORED = msgspec.msgpack.Decoder(Chunk)
# `words` keeps no text. To forget a section it must be told that section's words, which are made again from `texts`.
# A section has the same row in `sections`, `texts` and `words`. A page has the rows from its `id` to `last`.
_TABLES = {
    "meta": "TABLE meta (format TEXT NOT NULL, version TEXT)",
    "pages": "TABLE pages (id INTEGER PRIMARY KEY, url TEXT UNIQUE, key, title, canonical, last)",
    "sections": "TABLE sections (row INTEGER PRIMARY KEY, id BLOB UNIQUE, page INTEGER, is_bare INTEGER)",
    "texts": "TABLE texts (row INTEGER PRIMARY KEY, stored BLOB NOT NULL)",
    "words": f"VIRTUAL TABLE words USING fts5({_COLUMNS}, content = '', {_TOKENIZER})",
}
_PLACE = "SELECT sections.id, row - page, url, title, canonical, is_bare FROM sections JOIN pages ON pages.id = page"


class SearchIndex(SearchTables):
    def version(self) -> str | None:
        """Of the pages that it holds; see `ServedPages.version`. None too if it has another format."""
        version: str | None = self._value("SELECT version FROM meta") if self._has_our_format() else None
        return version

    def edition(self) -> str | None:
        """It stays the same as long as the sections do."""
        return (version := self.version()) and f"{_FORMAT} {version}"

    # Writing

    def begin_update(self) -> None:
        self.begin(to_write=True)
        self._execute("PRAGMA locking_mode = EXCLUSIVE")  # the lock outlasts each commit
        self._execute("PRAGMA cache_size = -16000")
        if not self._has_our_format():
            for name, definition in _TABLES.items():
                self._execute(f"DROP TABLE IF EXISTS {name}")
                self._execute(f"CREATE {definition}")
            self._execute("INSERT INTO meta VALUES (?, NULL)", (_FORMAT,))
            self._execute("INSERT INTO words (words, rank) VALUES ('automerge', 12)")  # so fewer merges
        self._execute("UPDATE meta SET version = NULL")

    def end_update(self, version: str | None) -> None:
        self._execute("UPDATE meta SET version = ?", (version,))
        self._execute("PRAGMA locking_mode = NORMAL")
        self.begin()

    def remove_outdated(self, wanted: Iterable[tuple[str, int, str]], words_of: Callable[[Chunk], Columns[str]]) -> int:
        """Given the URL, row and key of each page that it should hold. Return how many of those it lacks."""
        self._execute("CREATE TEMP TABLE wanted (id INTEGER PRIMARY KEY, url TEXT UNIQUE, row, key)")
        self._execute_many("INSERT INTO wanted VALUES (NULL, ?, ?, ?)", wanted)
        is_wanted = "EXISTS (SELECT 1 FROM wanted WHERE wanted.url = pages.url AND wanted.key = pages.key)"
        for batch in self._batches(f"SELECT id, last FROM pages WHERE NOT {is_wanted}"):
            for page in batch:
                self._remove_page(words_of, *page)
        self._execute("DELETE FROM wanted WHERE url IN (SELECT url FROM pages)")
        return int(self._value("SELECT count(*) FROM wanted"))

    def missing_pages(self, limit: int) -> list[tuple[str, int, str]]:
        """After `remove_outdated`. Each call gives the next."""
        pages = self._execute("SELECT * FROM wanted ORDER BY id LIMIT ?", (limit,)).fetchall()
        self._execute("DELETE FROM wanted WHERE id <= ?", (pages[-1][0] if pages else 0,))
        return [page[1:] for page in pages]

    def add_pages(self, pages: list[IndexedPage]) -> None:
        """Any one thread may call it."""
        row = self._value("SELECT ifnull(max(row), 0) FROM sections")
        rows: dict[str, list[tuple[object, ...]]] = defaultdict(list)
        for key, canonical, sections in pages:
            first, (_, url, title, *_) = row + 1, sections[0].chunk
            rows["pages"].append((first, url, key, title, canonical, row + len(sections)))
            for row, (chunk, words, is_bare) in enumerate(sections, first):
                rows["sections"].append((row, bytes.fromhex(chunk.id), first, is_bare))
                rows["texts"].append((row, pack(msgspec.msgpack.encode(chunk))))
                rows[f"words (rowid, {_COLUMNS})"].append((row, *words))
        for table, values in rows.items():
            self._insert(table, values)

    # Reading

    def size(self) -> int:
        return int(self._value("SELECT count(*) FROM sections"))

    def count(self, phrase: str) -> int:
        """Of the sections that have it."""
        return int(self._value("SELECT count(*) FROM words WHERE words MATCH ?", _expression([phrase])))

    def has_section_with(self, phrases: list[str]) -> bool:
        expression = " AND ".join(_expression([phrase]) for phrase in phrases)
        return bool(self._value("SELECT 1 FROM words WHERE words MATCH ? LIMIT 1", expression))

    def bm25(self, phrases: list[str], weights: Columns[float], among: list[int] | None) -> list[tuple[int, float]]:
        """The row and score of each section in which the phrases stand near each other. See `rarity_in_bm25`."""
        query = f"SELECT rowid, -bm25(words{_MARKS}) FROM words WHERE words MATCH ?"
        # The plus keeps FTS5 from running its query once for each row.
        rows = "" if among is None else f" AND +rowid IN ({','.join(map(str, among))})"
        return self._execute(query + rows, (*weights, _expression(phrases))).fetchall()

    def place_at(self, row: int) -> Place:
        return Place(*self._row(f"{_PLACE} WHERE row = ?", row))

    def place_of(self, section: bytes) -> Place | None:
        return Place(*found) if (found := self._row(f"{_PLACE} WHERE sections.id = ?", section)) else None

    def urls_among(self, urls: Iterable[str]) -> list[str]:
        query = "SELECT url FROM json_each(?) CROSS JOIN pages ON url = value"
        return self._column(query, msgspec.json.encode(list(urls)).decode())

    def section_ids(self) -> list[bytes]:
        return self._column("SELECT id FROM sections ORDER BY row")

    def chunk(self, section: bytes) -> Chunk:
        stored = self._value("SELECT stored FROM sections JOIN texts USING (row) WHERE id = ?", section)
        return _STORED.decode(unpack(stored))

    def _insert(self, table: str, rows: list[tuple[object, ...]]) -> None:
        """Many rows a statement, since SQLite leaves the GIL to other threads for as long as one takes."""
        marks = f"({', '.join('?' * len(rows[0]))})"
        for start in range(0, len(rows), _ROWS_A_STATEMENT):
            some = rows[start : start + _ROWS_A_STATEMENT]
            self._execute(f"INSERT INTO {table} VALUES {', '.join([marks] * len(some))}", list(chain(*some)))

    def _has_our_format(self) -> bool:
        return self._has_table("meta") and bool(self._value("SELECT format = ? FROM meta", _FORMAT))

    def _remove_page(self, words_of: Callable[[Chunk], Columns[str]], first: int, last: int) -> None:
        forget = f"INSERT INTO words (words, rowid, {_COLUMNS}) VALUES ('delete', ?{_MARKS})"
        for row, stored in self._execute("SELECT * FROM texts WHERE row BETWEEN ? AND ?", (first, last)):
            self._execute(forget, (row, *words_of(_STORED.decode(unpack(stored)))))
        for table in ("sections", "texts"):
            self._execute(f"DELETE FROM {table} WHERE row BETWEEN ? AND ?", (first, last))
        self._execute("DELETE FROM pages WHERE id = ?", (first,))


def rarity_in_bm25(count: int, size: int) -> float:
    """The factor that FTS5 gives a phrase that `count` of an index's `size` sections have: its IDF."""
    return idf if (idf := log((size - count + 0.5) / (count + 0.5))) > 0 else 1e-6


def with_same_stems(texts: Collection[str], words: list[str]) -> set[str]:
    """Those of `texts` that have one of `words`, as the index would see it."""
    if not words:
        return set()
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE VIRTUAL TABLE texts USING fts5(text, {_TOKENIZER})")
        connection.executemany("INSERT INTO texts VALUES (?)", zip(texts))
        expression = " OR ".join(_expression([word]) for word in words)
        return {text for (text,) in connection.execute("SELECT text FROM texts WHERE texts MATCH ?", (expression,))}


def _expression(phrases: list[str]) -> str:
    quoted = " ".join('"' + phrase.replace('"', '""') + '"' for phrase in phrases)
    return f"NEAR({quoted}, {_NEAR})" if phrases[1:] else quoted
