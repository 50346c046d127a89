"""What was typed and ticked in a PDF form. It is not a part of the page's text, but lies on top of it."""

import ctypes
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pypdfium2 import PdfPage, raw

from ledger.ingesting.readers.pdf_pages import ARTEFACTS, Letter

BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
PASSWORD = 1 << 13
NEAR = 20  # points between a field and a label above it, or between a box and the label after it
TALLEST_PAGE = 14_400  # points, as in the PDF standard


@dataclass(frozen=True)
class Field:
    name: str
    value: str
    is_box: bool
    left: float
    bottom: float
    right: float
    top: float


@dataclass
class Phrase:
    """Letters that stand together on a line. `start` and `end` are places in the page's letters."""

    start: int
    end: int
    left: float
    right: float
    y: float


def filled_in(letters: list[Letter], page: PdfPage) -> list[Letter]:
    """The page's letters, with each field's value beside its label. One with no label ends the page, under its name."""
    fields = sorted(_fields(page), key=lambda field: (-round(field.top / 4), field.left))
    if not fields:
        return letters
    by_height = defaultdict(list)
    for phrase in _phrases(letters, fields):
        by_height[round(phrase.y)].append(phrase)
    added = defaultdict(list)
    for field in fields:
        lowest = max(field.bottom - 3, field.top - TALLEST_PAGE)
        near = [phrase for y in range(round(lowest), round(field.top) + NEAR) for phrase in by_height.get(y, ())]
        if (place := _place(field, near)) is not None:
            added[place].append(field.value)
        else:
            added[len(letters) + 1].append(f"\n{field.name}: {field.value}" if field.name else f"\n{field.value}")
    result: list[Letter] = []
    for place, letter in enumerate([*letters, Letter(""), Letter("")]):
        if values := added.get(place):
            before = " " if result and place <= len(letters) and not result[-1].text.isspace() else ""
            result.append(Letter(before + " ".join(values) + ("" if letter.text.isspace() else " ")))
        result.append(letter)
    return result


def _place(field: Field, near: list[Phrase]) -> int | None:
    beside = [each for each in near if each.y < field.top - 2]
    before = max(
        (each for each in beside if each.left < field.left), key=lambda each: (each.right, each.y), default=None
    )
    after = min((each for each in beside if each.left >= field.left), key=lambda each: each.left, default=None)
    over = [each for each in near if each.y >= field.top - 2 and each.left < field.right and each.right > field.left]
    above = min(over, key=lambda each: (round(each.y), abs(each.left - field.left)), default=None)
    # A box's label follows it, unless the words before it are much nearer.
    reach = min(NEAR, 2 * max(field.left - before.right, 2)) if before else NEAR
    if field.is_box and after and after.left - field.right < reach:
        return after.start
    # Some forms print the label inside the field's frame.
    if not field.is_box and after and after.left < field.left + NEAR and not before:
        return after.end
    if before:
        return before.end
    if above and not (field.is_box and after):
        return above.end
    return after.start if after else None


def _phrases(letters: list[Letter], fields: list[Field]) -> Iterator[Phrase]:
    """A wide gap ends a phrase, and so does the left edge of a field, as in a sentence with a blank in it."""
    edges = defaultdict(list)
    for field in fields:
        for y in range(round(field.bottom) - 3, round(min(field.top, field.bottom + NEAR)) - 2):
            edges[y].append(field.left)
    phrase, last, is_new_word = None, 0.0, False
    for place, letter in enumerate(letters):
        if not letter.size or letter.text in "_…☐□":
            is_new_word = True
            continue
        is_cut = is_new_word and any(last < edge <= letter.x + 1 for edge in edges.get(round(letter.y), ()))
        if phrase and (is_cut or abs(letter.y - phrase.y) > letter.size / 2 or abs(letter.x - last) > 2 * letter.size):
            yield phrase
            phrase = None
        phrase = phrase or Phrase(place, place, letter.x, letter.x, letter.y)
        phrase.end, phrase.right, last, is_new_word = place + 1, letter.x + letter.size / 2, letter.x, False
    if phrase:
        yield phrase


def _fields(page: PdfPage) -> Iterator[Field]:
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, box = raw.FPDFPage_GetAnnot(page, number), raw.FS_RECTF()
        try:
            if raw.FPDFAnnot_GetFlags(annotation) & UNSEEN or not raw.FPDFAnnot_GetRect(annotation, box):
                continue
            name, value, is_box = _content(annotation, page.formenv)
            if value:
                (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
                yield Field(name, value, is_box, left, bottom, right, top)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _content(annotation: Any, form: Any) -> tuple[str, str, bool]:
    """Its name, its value, and whether it is a box to tick."""
    subtype = raw.FPDFAnnot_GetSubtype(annotation)
    # Forms with no fields are filled in by typing on the page.
    if subtype == raw.FPDF_ANNOT_FREETEXT:
        return "", string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"), False
    if subtype != raw.FPDF_ANNOT_WIDGET:
        return "", "", False
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if kind < 0:
        # Tools that join or split files often lose the list of fields, and keep each one's widget.
        name, value, state = (string(raw.FPDFAnnot_GetStringValue, annotation, key) for key in (b"T", b"V", b"AS"))
        return (name, "[ ]" if state == "Off" else "[x]", True) if state else (name, value, False)
    name = string(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
    name = name or string(raw.FPDFAnnot_GetFormFieldName, form, annotation)
    if kind in BOXES:
        if kind == raw.FPDF_FORMFIELD_RADIOBUTTON:
            name += f" ({string(raw.FPDFAnnot_GetFormFieldExportValue, form, annotation)})"
        return name, "[x]" if _is_ticked(annotation, form) else "[ ]", True
    value = string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    if kind in CHOICES:
        # The value may be a code, such as NO for Norway.
        options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        chosen = [each for each in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, each)]
        value = ", ".join(string(raw.FPDFAnnot_GetOptionLabel, form, annotation, each) for each in chosen) or value
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD or raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & PASSWORD:
        value = ""
    return name, value, False


def _is_ticked(annotation: Any, form: Any) -> bool:
    if state := string(raw.FPDFAnnot_GetStringValue, annotation, b"AS"):
        return state != "Off"
    value = string(raw.FPDFAnnot_GetStringValue, annotation, b"V")
    return value != "Off" if value else bool(raw.FPDFAnnot_IsChecked(form, annotation))


def string(getter: Callable[..., int], *arguments: object) -> str:
    """What one of PDFium's functions writes to a buffer, on one line."""
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return ARTEFACTS.sub("", " ".join(bytes(buffer).decode("utf-16-le", "ignore").split())).strip()
