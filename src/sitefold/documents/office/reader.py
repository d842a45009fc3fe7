"""Open an Office file with anydoc, within limits, and name what goes wrong."""

import zlib
from contextlib import suppress
from io import BytesIO
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import anydoc
from turbohtml import Element

from sitefold.documents.office.tree import as_tree
from sitefold.documents.office.word import XML_PARTS, with_runs_as_shown
from sitefold.documents.office.workbook import workbook_as_tree
from sitefold.documents.properties import Properties
from sitefold.events import Reason
from sitefold.model.errors import DocumentError

MAX_XML_BYTES = 64_000_000  # unpacked

_MAX_PROPERTY_BYTES = 1_000_000
_LIMITS = {
    "max_grid_slots": "its tables span too many cells, counting the empty ones",
    "max_xml_nodes": "a part of it has too many XML nodes",
}
_ZIP_ERRORS = (BadZipFile, EOFError, NotImplementedError, OSError, RuntimeError, ValueError, zlib.error)


def read_office(body: bytes) -> tuple[Element, Properties, str]:
    """The content, what the file states about itself, and the heading that it starts with."""
    stated = _inspect_package(body) if body.startswith(b"PK") else Properties()
    kind = anydoc.format_from_bytes(body)
    if kind == "docx":
        with suppress(*_ZIP_ERRORS), ZipFile(BytesIO(body)) as package:  # anydoc says what is wrong with it
            body = with_runs_as_shown(package) or body
    # Only `to_document` is called: anydoc's other functions can be told to send a file to a service.
    try:
        document = anydoc.to_document(body, kind or "docx")  # an encrypted file does not show its kind
    except anydoc.EncryptedError:
        raise DocumentError(Reason.ENCRYPTED_DOCUMENT, "it cannot be opened without a key") from None
    except anydoc.ResourceLimitError as error:
        detail = _LIMITS.get(error.limit, f"it unpacks to more than is safe ({error.limit})")
        raise DocumentError(Reason.TOO_LARGE, detail) from None
    except anydoc.ConvertError:
        is_office = body.startswith((b"PK", b"\xd0\xcf", b"{\\rtf"))
        detail = "the Office file is broken or cut short" if is_office else "it is not an Office file"
        raise DocumentError(Reason.DAMAGED_DOCUMENT, detail) from None
    if kind in ("xlsx", "ods"):
        return workbook_as_tree(document), stated, ""
    root = as_tree(document)
    first = root.select_one(":scope > :is(h1, h2):first-child")
    return root, stated, first.text if first else ""


def _inspect_package(body: bytes) -> Properties:
    """Refuse one that is too large before it is unpacked. Whether it is damaged is for anydoc to say."""
    try:
        with ZipFile(BytesIO(body)) as package:
            if sum(part.file_size for part in package.infolist() if part.filename.endswith(XML_PARTS)) > MAX_XML_BYTES:
                raise DocumentError(Reason.TOO_LARGE, f"it unpacks to more than {MAX_XML_BYTES} bytes of XML")
            with package.open("meta.xml" if "meta.xml" in package.namelist() else "docProps/core.xml") as part:
                tree = ElementTree.fromstring(part.read(_MAX_PROPERTY_BYTES))
    except (*_ZIP_ERRORS, ElementTree.ParseError, LookupError):
        return Properties()
    found = {element.tag.rpartition("}")[2]: element.text for element in tree.iter() if element.text}
    # In OpenDocument, `creator` is whoever saved the file last.
    names = [("title",), ("initial-creator", "creator"), ("description", "subject"), ("created", "creation-date")]
    return Properties(*(next((found[name] for name in choices if name in found), "") for choices in names))
