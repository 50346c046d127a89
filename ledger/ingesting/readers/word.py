"""Word files, as they read with all tracked changes accepted. mammoth makes HTML of them, which is read as any page."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import dates
from ledger.ingesting.readers import word_markup
from ledger.ingesting.readers.found import Found, Note
from ledger.ingesting.readers.origin import Origin
from ledger.ingesting.readers.word_styles import W

# Files with a password, and those of Word 97, start with this.
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
STRICT_W = "{http://purl.oclc.org/ooxml/wordprocessingml/main}"
UNREAD = {"altChunk": "embedded documents", "chart": "charts", "relIds": "SmartArt diagrams"}


def read(origin: Origin) -> Iterator[Found]:
    from ledger.ingesting.readers import html_text, html_tree

    with origin.path.open("rb") as file:
        if file.read(len(COMPOUND_FILE)) == COMPOUND_FILE:
            raise InvalidInput("it is encrypted, or in the older .doc format; save a copy as .docx with no password")
    try:
        parts = _unpack(origin.path)
        kinds = {each.tag.rpartition("}")[2] for root in word_markup.bodies(parts) for each in root.iter()}
        word_markup.simplify(parts)
        markup = _html(parts)
    except InvalidInput:
        raise
    except Exception as error:  # zipfile, expat and mammoth raise a dozen types on a damaged file.
        raise InvalidInput(f"it is damaged, or not a Word file ({error!s:.100}); save it again") from None
    page = html_tree.parse(markup)
    for number, note in enumerate(page.select("li[id^='footnote-'], li[id^='endnote-']"), start=1):
        note.tag = "div"
        (note.select_one("p") or note).insert_adjacent_html("afterbegin", f"[{number}] ")
    if text := html_text.text_of(page):
        stated = _properties(parts)
        title = stated.get("title") or html_text.main_heading(text) or origin.path.name
        # Nobody stated the time of saving, so a date that the user gives comes first.
        saved = None if origin.options.published_at else stated.get("modified") or stated.get("created")
        published_at = dates.read(saved, "modified", origin.options.dates)
        yield origin.found(origin.document(text, title=title[: limits.TEXT_LENGTH], published_at=published_at))
        if unread := [name for kind, name in UNREAD.items() if kind in kinds]:
            yield origin.found(Note(f"the text of its {' and '.join(unread)} is not read"))


class _Builder(ElementTree.TreeBuilder):
    """Counts elements, since a few bytes of XML can take a hundred times as much memory."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.count = count

    def start(self, tag: str, attributes: dict[str, str]) -> Element:
        self.count += 1
        if self.count > limits.WORD_ELEMENTS:
            raise InvalidInput(f"it has more XML elements than the limit of {limits.WORD_ELEMENTS:,}; split it")
        if tag.startswith(STRICT_W):
            attributes = {name.replace(STRICT_W, W): value for name, value in attributes.items()}
        return super().start(tag.replace(STRICT_W, W), attributes)

    def doctype(self, *declared: str) -> None:
        raise ValueError("its XML has a DTD")


def _unpack(path: Path) -> dict[str, Element]:
    """The XML parts. Pictures and other media are never unpacked."""
    parts, count = {}, 0
    with zipfile.ZipFile(path) as archive:
        entries = [each for each in archive.infolist() if _is_needed(each.filename)]
        # zipfile reads no more than an entry declares, and inflates a block at a time.
        if sum(each.file_size for each in entries) > limits.WORD_BYTES:
            raise InvalidInput(f"unpacked, its XML is larger than the limit of {limits.WORD_BYTES:,} bytes; split it")
        for entry in entries:
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("it is packed in a way that Word does not use")
            builder = _Builder(count)
            with archive.open(entry) as stream:
                parts[entry.filename] = ElementTree.parse(stream, ElementTree.XMLParser(target=builder)).getroot()
            count = builder.count
    return parts


def _is_needed(name: str) -> bool:
    return name.endswith((".xml", ".rels")) and not name.startswith(("customXml/", "word/glossary/"))


def _html(parts: dict[str, Element]) -> str:
    import mammoth

    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, root in parts.items():
            archive.writestr(name, ElementTree.tostring(root, "utf-8"))
    converted = mammoth.convert_to_html(packed, style_map=word_markup.STYLE_MAP, convert_image=lambda image: [])
    return str(converted.value)


def _properties(parts: dict[str, Element]) -> dict[str, str]:
    core = (each for root in parts.values() if root.tag.endswith("}coreProperties") for each in root)
    return {each.tag.rpartition("}")[2]: " ".join((each.text or "").split()) for each in core}
