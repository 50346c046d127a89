"""HTML, as the text that a browser would show."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import webencodings

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import dates, text_files
from ledger.ingesting.readers.found import Found
from ledger.ingesting.readers.origin import Origin

if TYPE_CHECKING:
    from turbohtml import Document as Page

# The most trusted first.
DATE_NAMES = ("article:published_time", "datePublished", "citation_publication_date", "citation_date")
DATE_NAMES_IN_GENERAL = ("dcterms.issued", "dc.date.issued", "pubdate", "publish_date", "dc.date", "date")
LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')
CHARSET = re.compile(rb"""<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
OPENING = 8192  # bytes in which a page's charset is sought


def read(origin: Origin) -> Iterator[Found]:
    from ledger.ingesting.readers import html_text, html_tree

    page = html_tree.parse(_markup(origin))
    if text := html_text.text_of(page):
        stated = page.select_one("title:not(svg title)")
        title = " ".join(stated.text.split() if stated else ()) or html_text.main_heading(text) or origin.path.name
        yield origin.found(
            origin.document(text, title=title[: limits.TEXT_LENGTH], published_at=_date(page, origin.options.dates))
        )


def _markup(origin: Origin) -> str:
    """A page that was saved again often still names its old charset, so that counts only if it is not UTF-8."""
    with origin.path.open("rb") as file:
        named = CHARSET.search(file.read(OPENING))
    charset = webencodings.lookup(named[1].decode()) if named else None
    encoding = origin.options.encoding
    if charset and (encoding is None or charset.name == "utf-8"):
        with suppress(InvalidInput):
            return text_files.read(origin.path, limits.DOCUMENT_LENGTH)
        # A name that can be read as ASCII rules out UTF-16. The other two are not Python's codecs.
        if not charset.name.startswith(("utf-", "replacement", "x-user")):
            encoding = charset.codec_info.name
    return text_files.read(origin.path, limits.DOCUMENT_LENGTH, encoding)


def _date(page: "Page", order: dates.Order | None) -> str | None:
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


def _stated_dates(page: "Page") -> Iterator[tuple[str, str | None]]:
    def named(names: tuple[str, ...]) -> Iterator[tuple[str, str | None]]:
        for name in names:
            for node in page.select(f'meta[property="{name}" i], meta[name="{name}" i], [itemprop="{name}" i]'):
                yield name, node.attr("content") or node.attr("datetime")

    yield from named(DATE_NAMES)
    for script in page.select('script[type="application/ld+json"]'):
        yield from (("datePublished", value) for value in LINKED_DATE.findall(script.text))
    yield from named(DATE_NAMES_IN_GENERAL)
    yield from (("time", node.attr("datetime")) for node in page.select("time[pubdate]"))
