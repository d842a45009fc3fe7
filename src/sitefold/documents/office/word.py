"""What anydoc does not read of a Word file's runs: that one is hidden, raised or lowered."""

import re

from sitefold.documents.marks import END, LOWERED, RAISED

_RUN = re.compile(rb"<w:r[ >](?:(?!<w:r[ >]).)*?</w:r>", re.DOTALL)
_HIDDEN = re.compile(rb'<w:vanish(?: w:val="(?:1|true|on)")? ?/>')
_SCRIPT = re.compile(rb'<w:vertAlign w:val="(super|sub)script"')
_TEXT = re.compile(rb"(<w:t(?: [^<>]*)?>)([^<]+)")


def with_runs_as_shown(xml: bytes) -> bytes:
    return _RUN.sub(_as_shown, xml)


def _as_shown(run: re.Match[bytes]) -> bytes:
    style = run[0].partition(b"<w:rPrChange")[0]  # that holds the style before a tracked change
    if _HIDDEN.search(style):
        return _TEXT.sub(rb"\1", run[0])
    if script := _SCRIPT.search(style):
        return _TEXT.sub(rf"\1{RAISED if script[1] == b'super' else LOWERED}\2{END}".encode(), run[0])
    return run[0]
