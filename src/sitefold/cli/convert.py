"""`crawler convert PATH...`: HTML files and documents to Markdown, each alone, with no network."""

import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from sitefold.cli.arguments import Parser, settings_from
from sitefold.cli.main import COULD_NOT_GO_ON
from sitefold.cli.summary import UNMATCHED
from sitefold.cli.terminal import counted, say, show_bytes, warn
from sitefold.cli.termination import clean_up_on_termination
from sitefold.events import Failed
from sitefold.extract.convert import convert
from sitefold.extract.document import parse_html
from sitefold.extract.markdown import escape_line
from sitefold.fetch.reply import SNIFF_SIZE, actual_type, inflate
from sitefold.model.blobs import pack
from sitefold.model.errors import CrawlError, UsageError
from sitefold.model.pages import Converted, ParsePage
from sitefold.output.exports.destination import write_whole
from sitefold.output.page_text import front_matter, page_text
from sitefold.pipeline.options import convert_options_for
from sitefold.policy.content_types import document_type
from sitefold.settings import Settings
from sitefold.urls.normalize import normalize
from sitefold.urls.start_urls import start_url

_DESCRIPTION = """Convert HTML, PDF and Office files, each alone, with no network.

NAME.html or NAME.html.gz becomes DIR/NAME.md, or goes to stdout without --output.
A folder is searched for HTML files, with --documents for the others too, and its layout kept. The path - is stdin."""
_HTML_NAME = re.compile(r"(?i)\.[sx]?html?(\.gz)?$")
_ANY_NAME = re.compile(r"(?i)\.([sx]?html?|pdf|docx?|pptx?|xlsx?|od[pst]|rtf)(\.gz)?$")
_STDIN = Path("-")


class _InputFile(NamedTuple):
    path: Path
    name: Path  # below the folder that was given
    url: str  # empty if it is not known


def run(words: list[str]) -> int:
    parser = Parser("crawler convert", _DESCRIPTION)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--output", metavar="DIR", help="where the files go (default: stdout)")
    parser.add_argument("--base-url", metavar="URL", help="the address of the one file, or of the folder that has them")
    parser.add_settings(["content", "select", "remove", "front_matter", "documents", "max_size"])
    arguments = parser.parse(words)
    settings = settings_from(arguments)
    base_url = normalize(start_url(arguments.base_url)) if arguments.base_url else None
    sources = list(_sources(arguments.paths, base_url, _ANY_NAME if settings.documents else _HTML_NAME))
    targets = _targets(sources, settings.output) if settings.output else {}

    unmatched = {name for name in UNMATCHED if getattr(settings, name)}
    done = 0
    for source in sources:
        try:
            page = _convert(source, settings)
        except CrawlError as error:
            say(f"crawler: {source.path}: {error}")
            continue
        unmatched -= {name for name in unmatched if getattr(page, f"{name}_matched")}
        heading = page.heading or escape_line(_stem(source.name))
        address = source.url or ("stdin" if source.path == _STDIN else source.path.resolve().as_uri())
        text = page_text(heading, address, page.markdown)
        if settings.front_matter:
            text = front_matter({"url": address, "title": page.title or _stem(source.name), **page.metadata}) + text
        _write(text, targets.get(source), is_first=not done)
        done += 1
    if done:
        warn(*(UNMATCHED[name] for name in sorted(unmatched)))
    if settings.output and done:
        say(f"Converted {counted(done, 'file')} to {settings.output}.")
    return 0 if done == len(sources) else COULD_NOT_GO_ON


def _sources(paths: list[Path], base_url: str | None, wanted: re.Pattern[str]) -> Iterator[_InputFile]:
    for path in dict.fromkeys(paths):
        if not path.is_dir():
            name = Path(path.name)
            yield _InputFile(path, name, base_url if base_url and len(paths) == 1 else _url(name, base_url))
        elif files := sorted(file for file in path.rglob("*") if wanted.search(file.name) and file.is_file()):
            names = [file.relative_to(path) for file in files]
            yield from (_InputFile(path / name, name, _url(name, base_url)) for name in names)
        else:
            raise CrawlError(f"{path} holds no HTML file")


def _url(name: Path, base_url: str | None) -> str:
    relative = quote(name.as_posix().removesuffix(".gz"), errors="surrogateescape")
    return f"{base_url.partition('?')[0].removesuffix('/')}/{relative}" if base_url else ""


def _targets(sources: list[_InputFile], output: Path) -> dict[_InputFile, Path]:
    by_target: dict[Path, _InputFile] = {}
    for source in sources:
        target = output / source.name.with_name(f"{_stem(source.name)}.md")
        if (other := by_target.setdefault(target, source)) is not source:
            raise UsageError(f"{other.path} and {source.path} would both become {target}; convert them apart")
        if target.resolve() == source.path.resolve():
            raise UsageError(f"{target} would overwrite its own source; choose another --output")
    return {source: target for target, source in by_target.items()}


def _stem(name: Path) -> str:
    return "stdin" if name == _STDIN else Path(re.sub(r"(?i)(?<=.)\.gz$", "", name.name)).stem


def _convert(source: _InputFile, settings: Settings) -> Converted:
    try:
        with sys.stdin.buffer if source.path == _STDIN else source.path.open("rb") as file:
            body = file.read(settings.max_size + 1)
        if body.startswith(b"\x1f\x8b") and len(body) <= settings.max_size:
            body = inflate(body, settings.max_size)
    except OSError as error:
        raise CrawlError(str(error.strerror).lower()) from None
    except (EOFError, zlib.error):
        raise CrawlError("its gzip data is damaged") from None
    if len(body) > settings.max_size:
        raise CrawlError(f"it is larger than --max-size, {settings.max_size} bytes")
    if not body.strip():
        raise CrawlError("it is empty")
    if mime_type := document_type(body):
        return _convert_document(ParsePage(source.url, mime_type, None, pack(body), None, None))
    if (mime_type := actual_type("text/html", body[:SNIFF_SIZE], "")) != "text/html":
        raise CrawlError(f"it is not HTML, but {mime_type}")
    return convert(parse_html(body), source.url, convert_options_for(settings))


def _convert_document(task: ParsePage) -> Converted:
    from sitefold.workers.tasks import parse_page

    result = parse_page(task)
    if isinstance(result, Failed):
        raise CrawlError(f"{result.reason}: {result.detail}")
    assert result.page
    return result.page


def _write(text: bytes, target: Path | None, *, is_first: bool) -> None:
    if target is None:
        show_bytes(text if is_first else b"\n" + text)
        return
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CrawlError(f"cannot write {target}: {str(error.strerror).lower()}") from None
    with clean_up_on_termination():
        write_whole(target, [text])
