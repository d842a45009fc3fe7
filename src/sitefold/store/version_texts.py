"""The text of each version: whole, or compressed with the text of the version before it as the dictionary."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec

from sitefold.model.blobs import DamagedError, pack, pack_against, unpack, unpack_against
from sitefold.model.pages import content_digest
from sitefold.store.pages import StoredPage
from sitefold.store.queries import Queries

_MAX_CHAIN = 24  # texts that must be unpacked to read one
# All that a version holds beside its Markdown, from a row of `pages`. See About.
ABOUT = """json_object('title', title, 'heading', heading, 'metadata', json(metadata),
    'fields', json(ifnull(fields, '{}')),
    'selectors', json((SELECT json_extract(value, '$.field') FROM meta WHERE name = 'look')))"""


class About(msgspec.Struct, frozen=True):
    """A field that is added later needs a default."""

    title: str
    heading: str
    metadata: dict[str, str]
    fields: dict[str, str] = {}
    selectors: tuple[str, ...] | None = None  # that found those; None if its release knew no fields


class VersionText(NamedTuple):
    id: int
    about: About
    markdown: bytes
    dated_texts: list[tuple[str, str]]
    chain: int  # its length, up to this text

    @property
    def digest(self) -> bytes:
        return content_digest(self.about.heading, self.markdown)

    def as_page(self, url: str) -> StoredPage:
        about = self.about
        return StoredPage(
            url, about.title, about.heading, about.metadata, pack(self.markdown), self.digest, about.fields
        )


class VersionTexts(Queries):
    def get(self, text: int | None, digest: bytes | None = None) -> VersionText | None:
        """None if it is not kept, or is damaged."""
        query = f"""WITH RECURSIVE chain AS (
                        SELECT base, about, markdown, dated_texts, 1 AS place FROM version_texts WHERE id = ?
                        UNION ALL SELECT older.base, older.about, older.markdown, NULL, place + 1
                        FROM chain JOIN version_texts AS older ON older.id = chain.base WHERE place < {_MAX_CHAIN})
                    SELECT base, about, markdown, dated_texts FROM chain"""
        if text is None or not (chain := self._execute(query, (text,)).fetchall()):
            return None
        try:
            markdown = b""
            for base, _, packed, _ in reversed(chain):
                markdown = unpack(packed) if base is None else unpack_against(packed, markdown)
            about = msgspec.json.decode(next((row[1] for row in chain if row[1]), ""), type=About)
            dated = msgspec.json.decode(unpack(chain[0][3]), type=list[tuple[str, str]]) if chain[0][3] else []
        except (DamagedError, ValueError):
            return None
        found = VersionText(text, about, markdown, dated, len(chain))
        return found if digest in (None, found.digest) else None

    def about(self, text: int | None) -> About | None:
        """Without reading its Markdown. None if it is not kept, or is damaged."""
        for _ in range(_MAX_CHAIN):
            text, about = self._row("SELECT base, about FROM version_texts WHERE id = ?", text) or (None, None)
            if about or text is None:
                break
        with suppress(ValueError):
            return msgspec.json.decode(about or "", type=About)
        return None

    def set_fields(self, text: int, fields: dict[str, str], selectors: tuple[str, ...] | None) -> None:
        """For the last text of a chain, since later ones may have inherited the old values."""
        if (old := self.about(text)) and (old.fields, old.selectors) != (fields, selectors):
            about = msgspec.structs.replace(old, fields=fields, selectors=selectors)
            self._execute("UPDATE version_texts SET about = ? WHERE id = ?", (_as_json(about), text))

    def of_page(self, row: int, digest: bytes) -> VersionText | None:
        """The text in `pages`, if it has this digest. It has no id."""
        if not (found := self._row(f"SELECT {ABOUT}, markdown FROM pages WHERE id = ?", row)):
            return None
        try:
            text = VersionText(0, msgspec.json.decode(found[0], type=About), unpack(found[1]), [], 0)
        except (DamagedError, ValueError):
            return None
        return text if text.digest == digest else None

    def add(self, text: VersionText, previous: VersionText | None) -> int:
        """Return its id."""
        if previous and previous.chain < _MAX_CHAIN:
            about = None if text.about == previous.about else _as_json(text.about)
            values = previous.id, about, pack_against(text.markdown, previous.markdown)
        else:
            values = 0, _as_json(text.about), pack(text.markdown)
        query = "INSERT INTO version_texts (base, about, markdown, dated_texts) VALUES (nullif(?, 0), ?, ?, ?)"
        return self._execute(query, (*values, _packed(text.dated_texts))).lastrowid or 0

    def lacks_dated_texts(self, text: int) -> bool:
        return bool(self._value("SELECT dated_texts IS NULL FROM version_texts WHERE id = ?", text))

    def set_dated_texts(self, text: int, dated: list[tuple[str, str]]) -> None:
        self._execute("UPDATE version_texts SET dated_texts = ? WHERE id = ?", (_packed(dated), text))

    def delete(self, texts: Sequence[int]) -> None:
        """A text that stays, and was a difference from one of these, is stored whole."""
        if not texts:
            return
        ids, listed = msgspec.json.encode(texts).decode(), "(SELECT value FROM json_each(?1))"
        orphaned = self._column(f"SELECT id FROM version_texts WHERE base IN {listed} AND id NOT IN {listed}", ids)
        for text in filter(None, map(self.get, orphaned)):
            query = "UPDATE version_texts SET base = NULL, about = ?, markdown = ? WHERE id = ?"
            self._execute(query, (_as_json(text.about), pack(text.markdown), text.id))
        self._execute(f"DELETE FROM version_texts WHERE id IN {listed}", (ids,))


def _as_json(about: About) -> str:
    return msgspec.json.encode(about).decode()


def _packed(dated: list[tuple[str, str]]) -> bytes:
    return pack(msgspec.json.encode(dated)) if dated else b""
