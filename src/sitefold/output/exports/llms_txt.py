"""The format `llms-txt`, by llmstxt.org: the site's name and summary, then lists of links under headings."""

import re
from collections import Counter
from collections.abc import Iterator
from os.path import commonprefix
from urllib.parse import quote, unquote

from turbohtml import Element, Text

from sitefold.extract.convert import to_markdown
from sitefold.extract.markdown import escape_line
from sitefold.output.exports.order import as_folder, site_order
from sitefold.store import Store
from sitefold.store.pages import StoredPage
from sitefold.urls.parts import host_of

_NO_FOLDER = ""
_TO_BE_SKIPPED = "Optional"  # to the format, a section of this name may be left out
_BRACKETS = {"[": "&#91;", "]": "&#93;"}  # the parser ends a link's name at the first ], escaped or not


def llms_lines(store: Store) -> Iterator[bytes]:
    urls = site_order(store)
    home = store.pages.page(urls[0])
    summary = home.metadata.get("description", "")
    yield f"# {escape_line(home.metadata.get('site', '')) or home.heading}\n".encode()
    # The format calls the summary optional, but its reference parser fails without one.
    quoted = to_markdown(Element("p", None, [Text(summary)]), "").strip()
    yield f"\n> {quoted or escape_line(f'The pages of {host_of(home.url)}.')}\n".encode()
    # It also takes a summary that nothing follows for plain text.
    yield f"\nSource: <{_destination(home.url)}>\n".encode()
    names = {_TO_BE_SKIPPED}
    for folder, members in _sections(urls).items():
        own_page = next((store.pages.page(url) for url in members if _host_and_path(url) == folder), None)
        name = _section_name(folder, own_page)
        while name in names:  # the parser keeps only the last section of a name
            name += f" ({_section_name(folder, None)})"
        names.add(name)
        yield f"\n## {name}\n\n".encode()
        for page in map(store.pages.page, members):
            yield _entry(page, summary).encode()


def _sections(urls: list[str]) -> dict[str, list[str]]:
    """By the first folder in which the URLs differ. A folder of one page is no section."""
    paths = {url: _host_and_path(url) for url in urls}
    shared = commonprefix(list(paths.values())).rfind("/") + 1  # noqa: RUF071, cut back to a whole folder
    folders = {url: path[: path.index("/", shared) + 1] for url, path in paths.items() if path[shared:]}
    sizes = Counter(folders.values())
    sections: dict[str, list[str]] = {}
    for url in urls:
        folder = folders.get(url, _NO_FOLDER)
        sections.setdefault(folder if sizes[folder] > 1 else _NO_FOLDER, []).append(url)
    return sections


def _host_and_path(url: str) -> str:
    """The host and the path, which a hash route carries on."""
    return as_folder(re.sub(r"/?#!?/?", "/", url).partition("?")[0]).partition("//")[2]


def _section_name(folder: str, own_page: StoredPage | None) -> str:
    if folder == _NO_FOLDER:
        return "Pages"
    return own_page.heading if own_page else escape_line(unquote(folder.split("/")[-2]) or folder)


def _entry(page: StoredPage, summary: str) -> str:
    """Many sites describe every page with the same words, which say nothing about any."""
    name = re.sub(r"\\.|[][]", lambda found: _BRACKETS.get(found[0][-1], found[0]), page.heading)
    description = page.metadata.get("description", summary)
    return f"- [{name}]({_destination(page.url)})" + (
        "\n" if description == summary else f": {escape_line(description)}\n"
    )


def _destination(url: str) -> str:
    return re.sub(r"[()<>\\\s]", lambda char: quote(char[0]), url)
