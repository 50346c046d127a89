"""HTML, as the text that a browser would show."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import dates, text_files
from ledger.ingesting.readers.found import Found
from ledger.ingesting.readers.origin import Origin

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

UNSEEN = re.compile(
    "head|title|script|style|template|noscript|noembed|noframes|iframe|datalist|desc|audio|video|canvas"
)
HIDING_STYLE = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))\b", re.IGNORECASE)
PARAGRAPH = re.compile("p|h[1-6]|pre|blockquote|table|ul|ol|dl|hr|section|article|header|footer|nav|aside|main|figure")
LINE = re.compile(
    "div|li|tr|dt|dd|caption|figcaption|address|form|fieldset|legend|details|summary|dialog|option|center"
)
SPACE = re.compile(r"[ \t\r\n\f]+")
# The most trusted first.
DATE_NAMES = ("article:published_time", "datePublished", "citation_publication_date", "citation_date")
DATE_NAMES_IN_GENERAL = ("dcterms.issued", "dc.date.issued", "pubdate", "publish_date", "dc.date", "date")
LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')


def read(origin: Origin) -> Iterator[Found]:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(text_files.read(origin.path, limits.DOCUMENT_LENGTH, origin.options.encoding))
    text = _visible(page.body) if page.body else ""
    if text:
        titles = (node.text() for selector in ("title:not(svg title)", "h1") for node in page.css(selector))
        title = next((" ".join(each.split()) for each in titles if each.strip()), origin.path.name)
        yield origin.found(
            origin.document(text, title=title[: limits.TEXT_LENGTH], published_at=_date(page, origin.options.dates))
        )


def _visible(body: "LexborNode") -> str:
    parts: list[str] = []
    breaks, space = 0, ""
    # A stack, since pages nest deeper than Python recurses. A number stands for the line breaks after a block.
    pending: list[tuple[LexborNode | int, bool]] = [(body, False)]
    while pending:
        node, verbatim = pending.pop()
        if isinstance(node, int):
            breaks = max(breaks, node)
        elif node.is_text_node:
            text = node.text_content or ""
            text = text if verbatim else SPACE.sub(" ", text)
            if not verbatim and text.startswith(" "):
                space = space or " "
            if words := (text if verbatim else text.strip(" ")):
                parts += ["\n" * breaks or space, words]
                breaks, space = 0, " " * (not verbatim and text.endswith(" "))
        elif node.is_element_node and not _is_hidden(node):
            tag = node.tag or ""
            if tag == "br":
                breaks = min(breaks + 1, 2)
            elif tag in ("td", "th") and _follows_a_cell(node):
                # One tab for each cell, so that an empty one does not shift the columns.
                parts.append("\t" if parts and parts[-1].endswith("\t") else "\n" * breaks + "\t")
                breaks, space = 0, ""
            elif around := (2 if PARAGRAPH.fullmatch(tag) else 1 if LINE.fullmatch(tag) else 0):
                breaks = max(breaks, around)
                pending.append((around, False))
            children = list(node.iter(include_text=True))
            pending += [(child, verbatim or tag == "pre") for child in reversed(children)]
    return re.sub(r"\t ", "\t", "".join(parts)).strip()


def _follows_a_cell(node: "LexborNode") -> bool:
    before = node.prev
    while before is not None and before.tag not in ("td", "th"):
        before = before.prev
    return before is not None


def _is_hidden(node: "LexborNode") -> bool:
    attributes = node.attributes
    return bool(
        UNSEEN.fullmatch(node.tag or "")
        or "hidden" in attributes
        or HIDING_STYLE.search(attributes.get("style") or "")
        or (node.tag == "dialog" and "open" not in attributes)
    )


def _date(page: "LexborHTMLParser", order: dates.Order | None) -> str | None:
    """The first date that can be read. If the page states some and none can, that is an error."""
    refusal = None
    for name, value in _stated_dates(page):
        try:
            if date := dates.read(value, name, order):
                return date
        except InvalidInput as error:
            refusal = refusal or error
    if refusal:
        raise refusal
    return None


def _stated_dates(page: "LexborHTMLParser") -> Iterator[tuple[str, str | None]]:
    def named(names: tuple[str, ...]) -> Iterator[tuple[str, str | None]]:
        for name in names:
            for node in page.css(f'meta[property="{name}" i], meta[name="{name}" i], [itemprop="{name}" i]'):
                yield name, node.attributes.get("content") or node.attributes.get("datetime")

    yield from named(DATE_NAMES)
    for script in page.css('script[type="application/ld+json"]'):
        yield from (("datePublished", value) for value in LINKED_DATE.findall(script.text()))
    yield from named(DATE_NAMES_IN_GENERAL)
    yield from (("time", node.attributes.get("datetime")) for node in page.css("time[pubdate]"))
