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
    from turbohtml import Document as Page

# The most trusted first.
DATE_NAMES = ("article:published_time", "datePublished", "citation_publication_date", "citation_date")
DATE_NAMES_IN_GENERAL = ("dcterms.issued", "dc.date.issued", "pubdate", "publish_date", "dc.date", "date")
LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')


def read(origin: Origin) -> Iterator[Found]:
    from ledger.ingesting.readers import html_text, html_tree

    page = html_tree.parse(text_files.read(origin.path, limits.DOCUMENT_LENGTH, origin.options.encoding))
    if text := html_text.text_of(page):
        stated = page.select_one("title:not(svg title)")
        title = " ".join(stated.text.split() if stated else ()) or html_text.main_heading(text) or origin.path.name
        yield origin.found(
            origin.document(text, title=title[: limits.TEXT_LENGTH], published_at=_date(page, origin.options.dates))
        )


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
