"""The search index: each page's sections, and their words in FTS5."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from typing import Generic, NamedTuple, TypeVar

import msgspec

from sitefold.model.blobs import pack, unpack
from sitefold.store.queries import Queries

Value = TypeVar("Value")

# Marks count as letters, or the words of Indian scripts would fall apart.
_TOKENIZER = "tokenize = \"porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'\""
_NEAR = 5  # words


class Columns(NamedTuple, Generic[Value]):
    """A section's words by where they stand, or the weight of each place."""

    title: Value
    parents: Value  # the headings above its own
    heading: Value
    text: Value
    links: Value
    defined: Value


class IndexedSection(NamedTuple):
    url: str
    title: str
    headings: list[str]
    anchor: str | None
    markdown: str


class Term(NamedTuple):
    phrases: list[str]  # several must stand near each other
    weight: float
    is_keyword: bool = False


class Match(NamedTuple):
    url: str
    section: int
    score: float
    keywords: int  # how many of them it has


_COLUMNS = ", ".join(Columns._fields)
_STORED = msgspec.msgpack.Decoder(tuple[IndexedSection, list[str]])
# `words` keeps no text. To forget a section it must be told that section's words, so `sections` has them.
# A page has the sections from `first` to `last`.
_TABLES = {
    "meta": "TABLE meta (format TEXT NOT NULL, version TEXT)",
    "pages": "TABLE pages (id INTEGER PRIMARY KEY, url TEXT UNIQUE, key TEXT, first INTEGER, last INTEGER)",
    "sections": "TABLE sections (id INTEGER PRIMARY KEY, stored BLOB NOT NULL)",
    "words": f"VIRTUAL TABLE words USING fts5({_COLUMNS}, content = '', {_TOKENIZER})",
}
# Two statements: SQLite before 3.39 would merge a subquery into the sum, where bm25() cannot be used.
_SCORE = f"""
    CREATE TEMP TABLE scores AS
    SELECT words.rowid AS id, -bm25(words{", ?" * len(Columns._fields)}) * weight AS score, is_keyword
    FROM terms CROSS JOIN words WHERE words MATCH expression"""
_BEST = """
    WITH best AS (SELECT id, sum(score) AS score, sum(is_keyword) FROM scores GROUP BY id ORDER BY 2 DESC, id LIMIT ?)
    SELECT (SELECT url FROM pages WHERE first <= best.id ORDER BY first DESC LIMIT 1), * FROM best ORDER BY id"""


class SearchIndex(Queries):
    def has_format(self, name: str) -> bool:
        return bool(
            self._value("SELECT 1 FROM sqlite_master WHERE name = 'meta'")
            and self._value("SELECT format = ? FROM meta", name)
        )

    def start_over(self, format_name: str) -> None:
        for name, definition in _TABLES.items():
            self._execute(f"DROP TABLE IF EXISTS {name}")
            self._execute(f"CREATE {definition}")
        self._execute("CREATE INDEX starts ON pages (first)")
        self._execute("INSERT INTO meta VALUES (?, NULL)", (format_name,))

    def version(self) -> str | None:
        """Of the pages that it holds; see `ServedPages.version`."""
        version: str | None = self._value("SELECT version FROM meta")
        return version

    def set_version(self, version: str | None) -> None:
        self._execute("UPDATE meta SET version = ?", (version,))

    def commit(self) -> None:
        self._execute("COMMIT")
        self._execute("BEGIN")

    def remove_outdated(self, wanted: Iterable[tuple[str, int, str]]) -> int:
        """Given the URL, row and key of each page that it should hold. Return how many of those it lacks."""
        self._execute("CREATE TEMP TABLE wanted (id INTEGER PRIMARY KEY, url TEXT UNIQUE, row, key)")
        self._execute_many("INSERT INTO wanted VALUES (NULL, ?, ?, ?)", wanted)
        is_wanted = "EXISTS (SELECT 1 FROM wanted WHERE wanted.url = pages.url AND wanted.key = pages.key)"
        for batch in self._batches(f"SELECT id, first, last FROM pages WHERE NOT {is_wanted}"):
            for page in batch:
                self._remove_page(*page)
        self._execute("DELETE FROM wanted WHERE url IN (SELECT url FROM pages)")
        return int(self._value("SELECT count(*) FROM wanted"))

    def missing_pages(self) -> Iterator[tuple[str, int, str]]:
        """After `remove_outdated`."""
        return (page[1:] for batch in self._batches("SELECT * FROM wanted WHERE 1") for page in batch)

    def add_page(self, url: str, key: str, sections: Iterable[tuple[IndexedSection, Columns[str]]]) -> None:
        first = row = self._value("SELECT ifnull(max(id), 0) + 1 FROM sections")
        for row, (section, columns) in enumerate(sections, first):
            self._execute("INSERT INTO sections VALUES (?, ?)", (row, pack(msgspec.msgpack.encode((section, columns)))))
            self._execute(f"INSERT INTO words (rowid, {_COLUMNS}) VALUES (?{', ?' * len(columns)})", (row, *columns))
        self._execute("INSERT INTO pages VALUES (NULL, ?, ?, ?, ?)", (url, key, first, row))

    def matches(self, terms: list[Term], weights: Columns[float], limit: int) -> list[Match]:
        """The sections with the highest sums of BM25, in the order of their pages' text."""
        self._execute("CREATE TEMP TABLE terms (expression, weight, is_keyword)")
        self._execute_many("INSERT INTO terms VALUES (?, ?, ?)", [(_expression(each[0]), *each[1:]) for each in terms])
        self._execute(_SCORE, weights)
        return list(map(Match._make, self._execute(_BEST, (limit,))))

    def section(self, match: Match) -> IndexedSection:
        return _STORED.decode(unpack(self._value("SELECT stored FROM sections WHERE id = ?", match.section)))[0]

    def _remove_page(self, page: int, first: int, last: int) -> None:
        forget = f"INSERT INTO words (words, rowid, {_COLUMNS}) VALUES ('delete', ?{', ?' * len(Columns._fields)})"
        for row, stored in self._execute("SELECT * FROM sections WHERE id BETWEEN ? AND ?", (first, last)):
            self._execute(forget, (row, *_STORED.decode(unpack(stored))[1]))
        self._execute("DELETE FROM sections WHERE id BETWEEN ? AND ?", (first, last))
        self._execute("DELETE FROM pages WHERE id = ?", (page,))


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
