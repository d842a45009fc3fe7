"""What anydoc does not read of a Word file's runs: that one is hidden, raised or lowered."""

import re
from io import BytesIO
from zipfile import ZipFile

# Private-use characters that carry a run's place through anydoc.
RAISED, LOWERED, END = "\uf8f0", "\uf8f1", "\uf8f2"
XML_PARTS = (".xml", ".rels")

_TEXT_PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
_RUN_START = re.compile(rb"(?=<w:r[ >])")
_HIDDEN = re.compile(rb'<w:vanish(?: w:val="(?:1|true|on)")? ?/>')
_SCRIPT = re.compile(rb'<w:vertAlign w:val="(super|sub)script"')
_TEXT = re.compile(rb"(<w:t(?: [^<>]*)?>)([^<]+)")


def with_runs_as_shown(package: ZipFile) -> bytes | None:
    """A copy of the package, without its pictures. None if no run needs it."""
    texts = {name: package.read(name) for name in _TEXT_PARTS if name in package.namelist()}
    if not any(_HIDDEN.search(xml) or _SCRIPT.search(xml) for xml in texts.values()):
        return None
    with ZipFile(packed := BytesIO(), "w") as copy:
        for name in dict.fromkeys(package.namelist()):
            if name in texts:
                copy.writestr(name, b"".join(map(_as_shown, _RUN_START.split(texts[name]))))
            elif name.endswith(XML_PARTS):
                copy.writestr(name, package.read(name))
    return packed.getvalue()


def _as_shown(xml: bytes) -> bytes:
    """`xml` goes from the start of one run to that of the next."""
    run, end, rest = xml.partition(b"</w:r>")
    if not end:
        return xml
    style = run.partition(b"<w:rPrChange")[0]  # that holds the style before a tracked change
    if _HIDDEN.search(style):
        run = _TEXT.sub(rb"\1", run)
    elif script := _SCRIPT.search(style):
        start = RAISED if script[1] == b"super" else LOWERED
        run = _TEXT.sub(rf"\1{start}\2{END}".encode(), run)
    return run + end + rest
