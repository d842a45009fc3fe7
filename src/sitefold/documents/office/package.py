"""The ZIP file of XML parts that the newer Office formats are."""

import posixpath
from collections.abc import Iterator, Mapping
from io import BytesIO
from urllib.parse import unquote
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from turbohtml import Document, HTMLParseError, parse_xml

from sitefold.events import Reason
from sitefold.model.errors import DocumentError
from sitefold.model.text import decode

MAX_XML_BYTES = 64_000_000  # unpacked
MAX_ELEMENTS = 2_000_000  # in one part
_XML_PARTS = (".xml", ".rels", ".vml", "mimetype")


class Package:
    def __init__(self, body: bytes) -> None:
        self._zip = ZipFile(BytesIO(body))
        self.parts = {name.lower(): name for name in self._zip.namelist() if name.endswith(_XML_PARTS)}
        if sum(self._zip.getinfo(name).file_size for name in self.parts.values()) > MAX_XML_BYTES:
            raise DocumentError(Reason.TOO_LARGE, f"it unpacks to more than {MAX_XML_BYTES} bytes of XML")
        self.main = self.only("", "officeDocument")

    def read(self, part: str) -> bytes:
        """No name stands for a part that the package does without."""
        xml = self._zip.read(self.parts[part.lower()]) if part else b"<none/>"
        if xml.count(b"<") - xml.count(b"</") > MAX_ELEMENTS or b"<!ENTITY" in xml.replace(b"\0", b""):
            raise DocumentError(Reason.TOO_LARGE, "a part of it has too many XML elements, or declares entities")
        return xml

    def tree(self, part: str) -> Document:
        """Names keep their prefixes, so that it can be written back. Empty if it is not well-formed."""
        try:
            return parse_xml(decode(self.read(part), "utf-8"))
        except HTMLParseError:  # anydoc is more forgiving
            return parse_xml("<none/>")

    def elements(self, part: str, *tags: str) -> Iterator[Element]:
        """One at a time, as a whole tree takes twenty times the size of its XML. Names lose their namespace."""
        for _, element in iterparse(BytesIO(self.read(part))):
            element.tag = element.tag.rpartition("}")[2]
            element.attrib = {name.rpartition("}")[2]: value for name, value in element.items()}
            if element.tag in tags:
                yield element
                element.clear()

    def related(self, part: str, kind: str = "") -> dict[str, str]:
        """The parts or addresses of that kind that `part` refers to, by their ids. The package itself is ""."""
        folder, name = posixpath.split(part)
        found = {}
        relations = self.parts.get(posixpath.join(folder, "_rels", f"{name}.rels").lower(), "")
        for each in self.elements(relations, "Relationship"):
            if each.get("Type", "").endswith(kind) and (target := each.get("Target", "")):
                inside = posixpath.normpath(posixpath.join(folder, unquote(target))).lstrip("/")
                found[each.get("Id", "")] = target if each.get("TargetMode") == "External" else inside
        return found

    def only(self, part: str, kind: str) -> str:
        return next((each for each in self.related(part, kind).values() if each.lower() in self.parts), "")


def zipped(parts: Mapping[str, str | bytes]) -> bytes:
    with ZipFile(packed := BytesIO(), "w") as package:
        for name, xml in parts.items():
            package.writestr(name, xml)
    return packed.getvalue()
