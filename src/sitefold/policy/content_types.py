"""Which types of body a crawl downloads, and what it makes of each."""

import re
from collections.abc import Collection

from sitefold.model.pages import PAGE_TYPE
from sitefold.settings import Settings
from sitefold.urls.parts import path_of

PDF_TYPE = "application/pdf"

_OPEN_XML = "application/vnd.openxmlformats-officedocument"
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument"
# The names that show what a container holds. Slides and texts come first, since they may embed a workbook.
_IN_A_ZIP = {
    b"word/": f"{_OPEN_XML}.wordprocessingml.document",
    b"ppt/presentation": f"{_OPEN_XML}.presentationml.presentation",
    b"xl/workbook": f"{_OPEN_XML}.spreadsheetml.sheet",
    **{
        f"mimetype{_OPEN_DOCUMENT}.{kind}".encode(): f"{_OPEN_DOCUMENT}.{kind}"
        for kind in ("text", "presentation", "spreadsheet")
    },
}
_IN_A_COMPOUND_FILE = {
    "WordDocument": "application/msword",
    "PowerPoint Document": "application/vnd.ms-powerpoint",
    "Workbook": "application/vnd.ms-excel",
    "Book\0": "application/vnd.ms-excel",
    "EncryptedPackage": "application/msword",  # of any newer format
}
OFFICE_TYPES = frozenset([*_IN_A_ZIP.values(), *_IN_A_COMPOUND_FILE.values(), "application/rtf", "text/rtf"])
_DOCUMENT_TYPES = (PDF_TYPE, *sorted(OFFICE_TYPES), "text/plain", "text/markdown", "text/x-markdown")

_BEFORE_A_PDF = b"\xef\xbb\xbf \t\r\n"  # a script may write a byte-order mark or blank lines first
_ZIP_START, _ZIP_END, _COMPOUND_FILE_START = b"PK\x03\x04", b"PK\x05\x06", b"\xd0\xcf\x11\xe0"
_NAMED_TYPES = {
    "txt": "text/plain",
    **dict.fromkeys(("md", "markdown"), "text/markdown"),
    **{name: f"application/{name}" for name in ("json", "jsonl", "yaml", "toml")},
    "yml": "application/yaml",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
}
_TEXT_NAME = rf'(?i)\.({"|".join(_NAMED_TYPES)})"?\s*+(?:;|$)'
_DATA_TYPE = r"(?:application|text)/(?:.*\+|x-)?(?:nd)?(json|jsonl|yaml|toml|csv|tab-separated-values)"
_BEFORE_MARKUP = b"\xfe\xff" + _BEFORE_A_PDF
_TAG = rb"(?i)</[a-z][a-z0-9]*>|<(?:br|hr|p|li)\s?/?>|<(?:a|img|meta) [a-z]+="
_SNIFFED = 65_536  # bytes
_FIRST_NAME = 30  # where that of a ZIP file's first part stands
_FIRST_PARTS = (b"[Content_Types]", b"_rels/", b"docProps/", b"customXml/", b"word/", b"ppt/", b"xl/", *_IN_A_ZIP)


def markdown_types(settings: Settings) -> tuple[str, ...]:
    """The MIME types that become Markdown files."""
    return (PAGE_TYPE, *_DOCUMENT_TYPES) if settings.documents else (PAGE_TYPE,)


def data_language(mime_type: str) -> str | None:
    """As a code block names it."""
    found = re.fullmatch(_DATA_TYPE, mime_type)
    return found[1].replace("tab-separated-values", "tsv") if found else None


def is_wanted_data(mime_type: str, settings: Settings, *, is_start: bool) -> bool:
    """Whoever names a data file wants it. Those that a site links to mostly repeat its pages."""
    return is_start and settings.documents and data_language(mime_type) is not None


def wanted_types(settings: Settings, processed_types: Collection[str] = ()) -> frozenset[str]:
    """The MIME types whose bodies are downloaded. `processed_types` are those that the user has processors for."""
    return frozenset([*markdown_types(settings), *processed_types, *(["image/*"] if settings.images else [])])


def may_hide_document(declared: str, disposition: str | None) -> bool:
    """Whether a reply's first bytes are worth waiting for. Scripts make up types to force a download."""
    is_media = declared.startswith(("text/", "image/", "audio/", "video/", "font/"))
    return disposition is not None or not (is_media or declared.endswith(("json", "xml", "script")))


def document_type(data: bytes, *, is_whole: bool = True) -> str | None:
    """That of a PDF or an Office file. A container's start only shows that it may be one, and gives any such type."""
    if data.startswith(_ZIP_START) and data.startswith(_FIRST_PARTS, _FIRST_NAME):
        names = _IN_A_ZIP
        is_whole = is_whole and _ZIP_END in data[-66_000:]  # one that is cut short is then named as damaged
    elif data.startswith(_COMPOUND_FILE_START):
        names = {name.encode("utf-16-le"): mime_type for name, mime_type in _IN_A_COMPOUND_FILE.items()}
    elif data.startswith(b"{\\rtf"):
        return "application/rtf"
    else:
        return PDF_TYPE if data[:400].lstrip(_BEFORE_A_PDF).startswith(b"%PDF-") else None
    return next((mime_type for name, mime_type in names.items() if not is_whole or name in data), None)


def named_text_type(path: str, disposition: str | None) -> str | None:
    """Text has no first bytes to know it by, so the name of a download has to tell."""
    found = re.search(_TEXT_NAME, disposition if disposition and "filename" in disposition.lower() else path)
    return _NAMED_TYPES.get(found[1].lower()) if found else None


def file_type(body: bytes, name: str, url: str, *, is_text: bool) -> str:
    """The type of bytes that no server has labelled. `is_text` means that they were given as a string."""
    if not is_text and (found := document_type(body, is_whole=not body.startswith(_ZIP_START))):
        return found
    name = name.lower().removesuffix(".gz")
    if name.endswith(("htm", "html")):
        return PAGE_TYPE
    if named := named_text_type(name, None):
        return named
    head = body[:_SNIFFED].replace(b"\0", b"")  # so that UTF-16 shows its tags
    if head.lstrip(_BEFORE_MARKUP).startswith(b"<"):  # a code browser shows README.md as HTML
        return PAGE_TYPE
    if url and (named := named_text_type(path_of(url), None)):
        return named
    return PAGE_TYPE if is_text or re.search(_TAG, head) else "text/plain"


def wants_pictures(wanted: Collection[str]) -> bool:
    return any(mime_type.startswith(("image/", "*/")) for mime_type in wanted)


def is_saved_picture(mime_type: str, settings: Settings) -> bool:
    return settings.images and mime_type.startswith("image/")
