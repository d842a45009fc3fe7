"""What was filled in on a page: the values of form fields, and text that was typed over it. Neither is in its text."""

import ctypes
import math
from collections.abc import Callable

from pypdfium2 import raw  # type: ignore[import-untyped]

from sitefold.documents.pdf.line import Line, join_parts, turned
from sitefold.documents.pdf.text import clean

_MAX_VALUES = 1000  # on one page
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)


def with_values(lines: list[Line], form: object, page: object, like: Line) -> list[Line]:
    """A value joins the nearest line beside it, or else follows the nearest above. `like` has the page and angle."""
    for text, box in _values(form, page)[:_MAX_VALUES]:
        corners = turned(box.left, box.bottom, like.angle), turned(box.right, box.top, like.angle)
        (left, right), (bottom, top) = map(sorted, zip(*corners, strict=True))
        if not math.isfinite(left + right + bottom + top):
            continue
        beside = [line for line in lines if max(bottom - 3, top - 2.5 * line.size) < line.baseline < top - 2]
        above = [line for line in lines if line.baseline > top - 3 and line.left < right]
        label = min(beside, key=lambda line: max(left - line.right, line.left - right), default=None)
        near = label or min(above, key=lambda line: line.baseline + abs(line.left - left) / 10, default=like)
        baseline = label.baseline if label else max(top - 1.2 * near.size, bottom)
        right = min(right, left + len(text) * near.size / 2)
        value = Line(text, text, like.page, like.angle, left + 1, right, baseline, near.size)
        if label:
            lines[lines.index(label)] = join_parts(sorted([*label.parts, value], key=lambda part: part.left))
        else:
            lines.insert(0 if near is like else lines.index(near) + 1, value)
    return lines


def _values(form: object, page: object) -> list[tuple[str, raw.FS_RECTF]]:
    values = []
    raw.FORM_OnAfterLoadPage(page, form)
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note, box = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        text = "" if raw.FPDFAnnot_GetFlags(note) & _UNSEEN else " ".join(clean(_value(form, note)).split())
        if text and raw.FPDFAnnot_GetRect(note, box):
            values.append((text, box))
        raw.FPDFPage_CloseAnnot(note)
    raw.FORM_OnBeforeClosePage(page, form)
    return values


def _value(form: object, note: object) -> str:
    if (subtype := raw.FPDFAnnot_GetSubtype(note)) != raw.FPDF_ANNOT_WIDGET:
        return _string(raw.FPDFAnnot_GetStringValue, note, b"Contents") if subtype == raw.FPDF_ANNOT_FREETEXT else ""
    kind = raw.FPDFAnnot_GetFormFieldType(form, note)
    if kind < 0:  # a field without a name is none of the form's
        return _string(raw.FPDFAnnot_GetStringValue, note, b"V")
    if kind in _BOXES:
        return "☑" if raw.FPDFAnnot_IsChecked(form, note) else "☐"
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):  # the value may be a code for the label
        chosen = [
            n for n in range(raw.FPDFAnnot_GetOptionCount(form, note)) if raw.FPDFAnnot_IsOptionSelected(form, note, n)
        ]
        if chosen:
            return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, note, n) for n in chosen)
    elif raw.FPDFAnnot_GetFormFieldFlags(form, note) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, note)


def _string(read: Callable[..., int], *source: object) -> str:
    size = read(*source, None, 0)
    read(*source, buffer := (ctypes.c_ushort * (size // 2))(), size)
    return bytes(buffer).decode("utf-16-le", "replace").replace("\x02", "")
