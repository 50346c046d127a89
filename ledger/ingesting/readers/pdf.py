"""PDF files that have a text layer."""

import logging
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import BinaryIO

from ledger import limits
from ledger.errors import InvalidInput
from ledger.ingesting.readers.found import Found, Note
from ledger.ingesting.readers.origin import Origin

PAGE_BREAK = "\n\n"
# Fonts with broken character maps yield these, and they cannot be stored.
ARTEFACTS = re.compile(r"[\x00\ud800-\udfff]")

# pypdf logs each flaw that it works around, without the file's name. With no handler that would go to the terminal.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def read(origin: Origin) -> Iterator[Found]:
    with origin.path.open("rb") as file:
        title, pages = _extract(file)
    blank = [str(number) for number, page in enumerate(pages, start=1) if not page]
    if len(blank) == len(pages):
        raise InvalidInput("no page has text; if it is a scan, run OCR on it first")
    starts = list(accumulate((len(page) + len(PAGE_BREAK) for page in pages[:-1]), initial=0))
    yield origin.found(origin.document(PAGE_BREAK.join(pages), title=title or origin.path.name, page_starts=starts))
    if blank:
        listed = ", ".join(blank[:20]) + (", ..." if blank[20:] else "")
        yield origin.found(Note(f"no text on {len(blank)} of {len(pages)} pages ({listed}); scans need OCR first"))


def _extract(file: BinaryIO) -> tuple[str, list[str]]:
    import pypdf

    pages: list[str] = []
    length = -len(PAGE_BREAK)
    try:
        reader = pypdf.PdfReader(file)
        # Many files are encrypted only to limit printing, and open with no password.
        if reader.is_encrypted and not reader.decrypt(""):
            raise InvalidInput("it is encrypted; save a copy without the password")
        for page in reader.pages:
            pages.append(ARTEFACTS.sub("", page.extract_text()).strip())
            length += len(PAGE_BREAK) + len(pages[-1])
            if length > limits.DOCUMENT_LENGTH:
                raise InvalidInput(f"its text is longer than the limit of {limits.DOCUMENT_LENGTH:,} characters")
        title = reader.metadata.title if reader.metadata else None
    except InvalidInput:
        raise
    except Exception as error:  # On a damaged file pypdf raises KeyError, TypeError and more, besides its own.
        raise InvalidInput(f"it is damaged, or not a PDF ({error!s:.100}); export it again") from None
    return ARTEFACTS.sub("", title).strip() if isinstance(title, str) else "", pages
