"""Convert files on disk, each alone: which files a path stands for, and where their Markdown goes."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from sitefold.extract.markdown import escape_line
from sitefold.model.errors import CrawlError, UsageError
from sitefold.model.pages import Converted, RemovedText
from sitefold.output.exports.destination import write_whole
from sitefold.output.page_text import front_matter, page_text
from sitefold.pipeline.options import convert_options_for
from sitefold.read import file_reply, read_file, read_removed
from sitefold.settings import Settings
from sitefold.urls.normalize import normalize
from sitefold.urls.start_urls import start_url

_HTML_NAME = re.compile(r"(?i)\.[sx]?html?(\.gz)?$")
_ANY_NAME = re.compile(r"(?i)\.([sx]?html?|pdf|docx?|pptx?|xlsx?|od[pst]|rtf)(\.gz)?$")
_STDIN = Path("-")


class InputFile(NamedTuple):
    path: Path
    name: Path  # below the folder that was given
    url: str  # empty if it is not known

    @property
    def stem(self) -> str:
        return "stdin" if self.path == _STDIN else Path(re.sub(r"(?i)(?<=.)\.gz$", "", self.name.name)).stem

    def target(self, output: Path) -> Path:
        return output / self.name.with_name(f"{self.stem}.md")

    def read(self, settings: Settings) -> Converted:
        options = convert_options_for(settings)
        return read_file(self._body(settings), self.url, options, settings.max_size, self.name.name)[0]

    def removed(self, settings: Settings) -> list[RemovedText]:
        options = convert_options_for(settings)
        return read_removed(file_reply(self._body(settings), self.url, options, settings.max_size, self.name.name))

    def _body(self, settings: Settings) -> bytes:
        try:
            with sys.stdin.buffer if self.path == _STDIN else self.path.open("rb") as file:
                body = file.read(settings.max_size + 1)
        except OSError as error:
            raise CrawlError(str(error.strerror).lower()) from None
        if not body.strip():
            raise CrawlError("it is empty")
        return body

    def text(self, page: Converted, settings: Settings) -> bytes:
        """As the file of a crawl has it."""
        address = self.url or ("stdin" if self.path == _STDIN else self.path.resolve().as_uri())
        fields = {"url": address, "title": page.title or self.stem, **page.metadata}
        text = page_text(page.heading or escape_line(self.stem), address, page.markdown)
        return front_matter(fields) + text if settings.front_matter else text

    def write(self, text: bytes, output: Path) -> None:
        target = self.target(output)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CrawlError(f"cannot write {target}: {str(error.strerror).lower()}") from None
        write_whole(target, [text])


def find_files(paths: list[Path], typed_url: str | None, settings: Settings) -> list[InputFile]:
    """`typed_url` is the address of the one file, or of the folder that has them. No file may overwrite another."""
    base_url = normalize(start_url(typed_url)) if typed_url else None
    files = list(_files(paths, base_url, _ANY_NAME if settings.documents else _HTML_NAME))
    if settings.output:
        _check_targets(files, settings.output)
    return files


def _files(paths: list[Path], base_url: str | None, wanted: re.Pattern[str]) -> Iterator[InputFile]:
    for path in dict.fromkeys(paths):
        if not path.is_dir():
            name = Path(path.name)
            yield InputFile(path, name, base_url if base_url and len(paths) == 1 else _url(name, base_url))
        elif files := sorted(file for file in path.rglob("*") if wanted.search(file.name) and file.is_file()):
            names = [file.relative_to(path) for file in files]
            yield from (InputFile(path / name, name, _url(name, base_url)) for name in names)
        else:
            raise CrawlError(f"{path} holds no HTML file")


def _url(name: Path, base_url: str | None) -> str:
    relative = quote(name.as_posix().removesuffix(".gz"), errors="surrogateescape")
    return f"{base_url.partition('?')[0].removesuffix('/')}/{relative}" if base_url else ""


def _check_targets(files: list[InputFile], output: Path) -> None:
    sources = {file.path.resolve() for file in files}
    by_target: dict[Path, InputFile] = {}
    for file in files:
        target = file.target(output)
        if (other := by_target.setdefault(target, file)) is not file:
            raise UsageError(f"{other.path} and {file.path} would both become {target}; convert them apart")
        if target.resolve() in sources:
            raise UsageError(f"{target} would overwrite a source; choose another --output")
