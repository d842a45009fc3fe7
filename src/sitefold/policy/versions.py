"""Which pages of a host are older versions of others: a file at a commit, or the manual of an earlier release."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from sitefold.policy.traps import FetchedPage
from sitefold.urls.parts import origin_of, path_of
from sitefold.urls.shapes import ACTION_WORDS, names_file
from sitefold.urls.tabs import around_commit, names_commit, without_commit_parameters

_RELEASE = r"(?i).*/(?:[a-z]+[-_])?(?:v\d+(?:\.\w+)*|\d+(?:\.(?:\d+|x))+)(?:-\w+)?/"
_MAX_PATH = 200  # characters in which folders are looked for
_BRANCHES = ("main", "master", "trunk", "default", "HEAD")
_MIN_PAGES = 2
_NOINDEX_SHARE = 0.9


class Versions:
    def __init__(self, pages: Callable[[], Iterable[FetchedPage]]) -> None:
        """`pages` is called only if there is a need."""
        self._read_pages = pages
        self._old_manuals: dict[str, bool] = {}

    def without_commit(self, url: str) -> str | None:
        """The fetched page that `url` shows as it was at a commit."""
        if not names_commit(url):
            return None
        if not (parts := around_commit(url)):
            plain = without_commit_parameters(url)
            forms = [plain, plain.partition("?")[0]] if names_file(url) else [plain]  # the rest may name a branch
            return next(filter(self._says_noindex.__contains__, forms), None) or self._other_tab(plain)
        before, tail = parts
        if not tail.strip("/"):
            tops = (f"{before}/{branch}{end}" for branch in _BRANCHES for end in ("", "/"))
            return next(filter(self._says_noindex.__contains__, tops), None)
        # /blob/HASH/a.c is /blob/main/a.c, and /src/commit/HASH/a.c is /src/branch/main/a.c.
        stems = (f"{before}/", before.removesuffix("/commit") + "/")
        folders = [each for each in self._folders_by_tail.get(tail, ()) if each.count("/") == before.count("/") + 1]
        return min((each + tail for each in folders if each.startswith(stems)), default=None)

    def _other_tab(self, url: str) -> str | None:
        """/blame/a.c may have been skipped, but is of /tree/a.c."""
        for folder, tail in _splits(url):
            above, _, word = folder.rpartition("/")
            if word in ACTION_WORDS and tail != "/":
                others = [each for each in self._folders_by_tail.get(tail, ()) if each.rpartition("/")[0] == above]
                return min(others) + tail if others else None
        return None

    def is_in_old_manual(self, url: str) -> bool:
        """Such a folder says noindex throughout, which only sends search engines to the latest release."""
        return any(self._is_old_manual(f"{folder}/") for folder, _ in _splits(url))

    def _is_old_manual(self, folder: str) -> bool:
        if folder not in self._old_manuals:
            tails = self._tails_by_folder.get(folder[:-1], [])
            hidden = [tail for tail in tails if self._says_noindex[folder[:-1] + tail]]
            kept_on = [tail for tail in hidden if re.search(r"[^\W\d]{2}[^/]*/?$", tail) and self._is_indexed(tail)]
            is_a_release = re.fullmatch(_RELEASE, path_of(folder)) or len(kept_on) >= max(len(hidden) / 2, _MIN_PAGES)
            self._old_manuals[folder] = bool(is_a_release) and len(hidden) >= _NOINDEX_SHARE * len(tails)
        return self._old_manuals[folder]

    def _is_indexed(self, tail: str) -> bool:
        return not all(self._says_noindex[folder + tail] for folder in self._folders_by_tail[tail])

    @cached_property
    def _says_noindex(self) -> dict[str, bool]:
        return {page.url: page.noindex for page in self._read_pages()}

    @cached_property
    def _plain_splits(self) -> list[tuple[str, str]]:
        urls = [url for url in self._says_noindex if url == origin_of(url) + path_of(url) and not names_commit(url)]
        return [split for url in urls for split in [(origin_of(url), path_of(url)), *_splits(url)]]

    @cached_property
    def _folders_by_tail(self) -> dict[str, list[str]]:
        return _grouped((tail, folder) for folder, tail in self._plain_splits)

    @cached_property
    def _tails_by_folder(self) -> dict[str, list[str]]:
        return _grouped(self._plain_splits)


def _splits(url: str) -> Iterator[tuple[str, str]]:
    """Each folder that it is in, and the rest from the slash on."""
    origin, path = origin_of(url), path_of(url)
    for slash in re.finditer("(?<=.)/", path[:_MAX_PATH]):
        yield origin + path[: slash.start()], path[slash.start() :]


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups
