"""PDF files that have a text layer."""

import threading
from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate
from typing import BinaryIO

from ledger import limits
from ledger.errors import InvalidInput
from ledger.ingesting.readers import hyphens
from ledger.ingesting.readers.found import Found, Note
from ledger.ingesting.readers.origin import Origin

PAGE_BREAK = "\n\n"
# PDFium may not be called from two threads at once, even for different files.
_one_at_a_time = threading.Lock()


def read(origin: Origin) -> Iterator[Found]:
    with origin.path.open("rb") as file, _one_at_a_time:
        title, pages, has_unread_form = _extract(file)
    pages = hyphens.mend(pages)
    blank = [str(number) for number, page in enumerate(pages, start=1) if not page]
    if len(blank) == len(pages):
        raise InvalidInput("no page has text; if it is a scan, run OCR on it first")
    starts = list(accumulate((len(page) + len(PAGE_BREAK) for page in pages[:-1]), initial=0))
    yield origin.found(origin.document(PAGE_BREAK.join(pages), title=title or origin.path.name, page_starts=starts))
    if blank:
        listed = ", ".join(blank[:20]) + (", ..." if blank[20:] else "")
        yield origin.found(Note(f"no text on {len(blank)} of {len(pages)} pages ({listed}); scans need OCR first"))
    if has_unread_form:
        yield origin.found(Note("it is an XFA form, whose fields are not read; print it to a new PDF, and ingest that"))


def _extract(file: BinaryIO) -> tuple[str, list[str], bool]:
    import pypdfium2
    from pypdfium2 import raw

    from ledger.ingesting.readers import pdf_forms, pdf_pages

    pages: list[str] = []
    length = -len(PAGE_BREAK)
    try:
        with closing(pypdfium2.PdfDocument(file)) as document:
            document.init_forms()
            for page in document:
                with closing(page):
                    letters = pdf_pages.letters(page)
                    pages.append(pdf_pages.text(pdf_forms.filled_in(letters, page)))
                length += len(PAGE_BREAK) + len(pages[-1])
                if length > limits.DOCUMENT_LENGTH:
                    raise InvalidInput(f"its text is longer than the limit of {limits.DOCUMENT_LENGTH:,} characters")
            title = pdf_forms.string(raw.FPDF_GetMetaText, document, b"Title")
            return title, pages, document.get_formtype() == raw.FORMTYPE_XFA_FULL
    except pypdfium2.PdfiumError as error:
        # Many files are encrypted only to limit printing. Those open with no password.
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InvalidInput("it is encrypted; save a copy without the password") from None
        raise InvalidInput(f"it is damaged, or not a PDF ({error!s:.100}); export it again") from None
