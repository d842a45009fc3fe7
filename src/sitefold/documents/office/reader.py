"""Open an Office file, within limits, and name what goes wrong."""

import zlib
from contextlib import suppress
from zipfile import BadZipFile

import anydoc
from turbohtml import Element

from sitefold.documents.office.ods import read_ods
from sitefold.documents.office.package import Package
from sitefold.documents.office.regions import sheets_as_tree
from sitefold.documents.office.shown import as_seen
from sitefold.documents.office.tree import TreeBuilder
from sitefold.documents.office.workbook import Room, read_binary
from sitefold.documents.office.xlsx import read_xlsx
from sitefold.documents.properties import Properties
from sitefold.events import Reason
from sitefold.model.errors import DocumentError

# How the standard library reports damage to a ZIP file, to XML, and to a number in it.
_DAMAGE = (
    ArithmeticError,
    BadZipFile,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    SyntaxError,
    ValueError,
    zlib.error,
)


def read_office(body: bytes) -> tuple[Element, Properties]:
    """The content, and what the file states about itself."""
    try:
        package = Package(body) if body.startswith(b"PK") else None
        return _content(body, package), _properties(package) if package else Properties()
    except anydoc.EncryptedError:
        raise DocumentError(Reason.ENCRYPTED_DOCUMENT, "it cannot be opened without a key") from None
    except anydoc.ResourceLimitError as error:
        raise DocumentError(Reason.TOO_LARGE, f"it has too many cells, nodes or bytes ({error.limit})") from None
    except (anydoc.ConvertError, *_DAMAGE):
        is_office = body.startswith((b"PK", b"\xd0\xcf", b"{\\rtf"))
        detail = "the Office file is broken or cut short" if is_office else "it is not an Office file"
        raise DocumentError(Reason.DAMAGED_DOCUMENT, detail) from None


def _content(body: bytes, package: Package | None) -> Element:
    kind = anydoc.format_from_bytes(body) or "docx"  # an encrypted file does not show its kind
    if package and kind == "xlsx" and package.main.endswith(".xml"):
        return sheets_as_tree(list(read_xlsx(package, Room())))
    if package and b"encryption-data" in package.read(package.parts.get("meta-inf/manifest.xml", "")):
        raise anydoc.EncryptedError
    if package and kind == "ods":
        return sheets_as_tree(list(read_ods(package, Room())))
    if package and kind != "xlsx":
        body = as_seen(package)
    # Only `to_document` is called: anydoc's other functions can be told to send a file to a service.
    if kind == "xlsx":
        return sheets_as_tree(list(read_binary(anydoc.to_document(body, kind), Room())))
    return TreeBuilder(anydoc.to_document(body, kind)).root


def _properties(package: Package) -> Properties:
    # In OpenDocument, `creator` is whoever saved the file last.
    names = [("title",), ("initial-creator", "creator"), ("description", "subject"), ("created", "creation-date")]
    part = "meta.xml" if "meta.xml" in package.parts else package.only("", "core-properties") or "docProps/core.xml"
    found = {}
    with suppress(*_DAMAGE):  # the content is still worth having
        found = {each.tag: each.text for each in package.elements(part, *sum(names, ())) if each.text}
    return Properties(*(next((found[name] for name in choices if name in found), "") for choices in names))
