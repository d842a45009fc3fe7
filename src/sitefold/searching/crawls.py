"""The crawls that one search reads, each with its word index open."""

import re
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, TypeVar

from sitefold.searching.words import words_in
from sitefold.store import open_to_read
from sitefold.store.search import INDEX_FILE, Place, SearchIndex
from sitefold.store.search_file import Notify, NotWritableError, SearchFile
from sitefold.urls.parts import hostname_of, path_of

Answer = TypeVar("Answer")

# Words of hosts, paths and titles that say what kind of site it is, and not whose.
_GENERIC = frozenset(
    """about api app blog com current dev developer developers doc docs documentation en and for full github gitlab
    guide guides help home htm html index introduction io latest learn llms localhost main manual net of official online
    org output overview page pages project readthedocs reference site stable start started support the to tutorial txt
    user users web website welcome wiki www your""".split()  # noqa: SIM905
)
_MAX_NAME = 4  # words; a longer title says more than a name
_SHORT_FORM = 0.75  # of a name's letters, as in "postgres"


class SearchedCrawl:
    """It opens the state only for a moment, since a library may have more crawls than a process may have files."""

    def __init__(self, folder: Path, notify: Notify) -> None:
        """`notify` hears of a wait, and of what is amiss."""
        self.folder = folder
        self.notify = notify
        self._index = SearchFile(folder, INDEX_FILE, SearchIndex, self._update, notify)
        self._state = ExitStack()
        with open_to_read(folder, served=True) as store:
            self._version = store.served.version()

    def update(self) -> None:
        """Or else the first question does it."""
        self.ask(SearchIndex.version)

    def ask(self, question: Callable[[SearchIndex], Answer]) -> Answer:
        with self._state:  # it stays open until here, so that it is blamed only for what a new index did not mend
            try:
                return self._index.use(question)
            except NotWritableError as error:
                self.notify(f"Warning: {error}, so each search makes its index anew.")
                self._index.move_to_temporary_file()
                return self._index.use(question)

    def named_by(self, keywords: Iterable[str]) -> set[str]:
        """Those that name its site or product, as its folder, its start URL or its start page's title does."""
        texts = [re.sub(r"-[0-9a-f]{6}$", "", self.folder.name)]
        with open_to_read(self.folder, served=True) as store:
            for url in store.reports.start_urls_and_targets()[:3]:
                texts += [hostname_of(url), *path_of(url).split("/")[1:-1][:2]]
                if found := store.served.page_at(url):
                    page = store.pages.page(found)
                    texts.append(re.split(r" [-|\u2013\u2014·] |: ", page.metadata.get("site") or page.title)[0])
        named = ([word for word in words_in(text) if word not in _GENERIC and not word.isdigit()] for text in texts)
        names = {word for words in named if len(words) <= _MAX_NAME for word in words}
        return {word for word in keywords if any(_is_form_of(word, name) for name in names)}

    def last_seen(self, urls: Iterable[str]) -> dict[str, float]:
        """When the site last had each page as this crawl holds it."""
        with open_to_read(self.folder, served=True) as store:
            return {url: store.reports.last_seen(url) for url in urls if store.pages.has_file(url)}

    def close(self) -> None:
        self._index.close()

    def _update(self, index: SearchIndex) -> None:
        if not self._version or index.version() != self._version:
            from sitefold.searching.indexing import update_index  # most searches need none of its parsers

            index.begin_update()
            update_index(index, self._state.enter_context(open_to_read(self.folder, served=True)), self.notify)


class Match(NamedTuple):
    """A section, and the crawl that has it."""

    crawl: SearchedCrawl
    place: Place


Scores = dict[Match, float]
Names = dict[SearchedCrawl, set[str]]  # each crawl of a search, with the query's words that name it


def _is_form_of(word: str, name: str) -> bool:
    return word == name or (name.startswith(word) and len(word) >= max(_SHORT_FORM * len(name), 6))
