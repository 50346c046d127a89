"""Parsing HTML as a browser does, and how each element is shown."""

import re
from collections import Counter
from collections.abc import Iterator

import turbohtml
from turbohtml import Document, Element, Token, TokenType

from ledger import limits
from ledger.errors import InvalidInput


def tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


HEADINGS = tags("h1 h2 h3 h4 h5 h6")
LISTS = tags("ul ol menu dir")
VERBATIM = tags("pre listing xmp plaintext")
PARAGRAPHS = tags("p blockquote dl hr section article header footer nav aside main figure hgroup search")
LINES = tags(
    "div tr td th dt dd caption figcaption address form fieldset legend details summary dialog center textarea text mtr"
)
UNSEEN = tags(
    "head title script style template noscript noembed noframes iframe datalist desc metadata audio video canvas rp "
    "annotation annotation-xml mphantom"
)
TAG_STYLES = {
    "sup": {"vertical-align": "super"},
    "sub": {"vertical-align": "sub"},
    **{tag: {"text-decoration": "line-through"} for tag in ("s", "strike", "del")},
}
# Word processors export superscripts and struck text as classes. Rules that hide are not applied, since scripts
# and screen sizes undo them.
TAKEN_FROM_CLASSES = ("vertical-align", "text-decoration", "text-decoration-line")
CLASS_SELECTOR = re.compile(r"(?:span)?\.([\w-]+)")

VOID = tags("area base br col embed hr img input link meta source track wbr")
# These shape the text, so they stay even in a page that is nested too deep.
SHAPING = (
    HEADINGS
    | VERBATIM
    | UNSEEN
    | tags("html body p li dt dd table caption thead tbody tfoot tr td th select option textarea ruby rt svg math")
    | tags("msup msub msubsup mfrac msqrt mroot mrow mi mn mo")
)
WRAPPERS_KEPT = 16  # of each tag, one inside the other


def parse(markup: str) -> Document:
    page = turbohtml.parse(markup, positions=False)
    # The parser takes linear time because it stops nesting at 512 levels. Past that, text falls out of its element.
    if _is_too_deep(page):
        page = turbohtml.parse("".join(_unwrapped(markup, PageStyles(page))), positions=False)
        if _is_too_deep(page):
            raise InvalidInput(
                f"its elements are nested deeper than the limit of {limits.HTML_DEPTH}; close their tags"
            )
    return page


def elements(parent: Element | Document) -> list[Element]:
    return [child for child in parent if isinstance(child, Element)]


class PageStyles:
    """The CSS properties that change how a page reads."""

    def __init__(self, page: Document) -> None:
        self._classes: dict[str, dict[str, str]] = {}
        for sheet in page.select("style"):
            for rule in sheet.text.split("}"):
                selectors, _, body = rule.partition("{")
                taken = {name: value for name, value in _declarations(body) if name in TAKEN_FROM_CLASSES}
                for selector in selectors.split(",") if taken else ():
                    if named := CLASS_SELECTOR.fullmatch(selector.rpartition(";")[2].rpartition("*/")[2].strip()):
                        self._classes.setdefault(named[1], {}).update(taken)

    def of(self, element: Element | Token) -> dict[str, str]:
        style = dict(TAG_STYLES.get(element.tag or "", ()))
        for name in (element.attr("class") or "").split() if self._classes else ():
            style.update(self._classes.get(name, ()))
        if inline := element.attr("style"):
            style.update(_declarations(inline))
        return style

    def hides(self, element: Element | Token) -> bool:
        style = dict(_declarations(inline)) if (inline := element.attr("style")) else {}
        return (
            element.tag in UNSEEN
            or element.attr("hidden") not in (None, "until-found")
            or style.get("display") == "none"
            or style.get("visibility") in ("hidden", "collapse")
            or (element.tag == "dialog" and element.attr("open") is None)
        )


def level_of(style: dict[str, str]) -> str | None:
    value = style.get("vertical-align") or style.get("font-variant-position")
    return value if value in ("super", "sub") else None


def is_struck(style: dict[str, str]) -> bool:
    return "line-through" in style.get("text-decoration", "") + style.get("text-decoration-line", "")


def _declarations(css: str) -> Iterator[tuple[str, str]]:
    for declaration in css.lower().split(";"):
        name, _, value = declaration.partition(":")
        yield name.strip(), value.partition("!")[0].strip()


def _is_too_deep(page: Document) -> bool:
    level = elements(page)
    for _ in range(limits.HTML_DEPTH):
        level = [child for parent in level for child in elements(parent)]
    return bool(level)


def _unwrapped(markup: str, styles: PageStyles) -> Iterator[str]:
    """The same page, with each surplus wrapper, such as an unclosed `div`, replaced by its line breaks."""
    opened: list[tuple[str, bool]] = []
    depths: Counter[str] = Counter()
    for token in turbohtml.tokenize(markup, resolve_references=False, capture_source=True):
        tag, is_kept = token.tag or "", True
        if token.type == TokenType.START_TAG and tag not in VOID:
            style = styles.of(token)
            matters = tag in SHAPING or level_of(style) or is_struck(style) or styles.hides(token)
            is_kept = bool(matters) or depths[tag] < WRAPPERS_KEPT
            opened.append((tag, is_kept))
            depths[tag] += 1
        elif token.type == TokenType.END_TAG and depths[tag]:
            closed = None
            while closed != tag:
                closed, is_kept = opened.pop()
                depths[closed] -= 1
        if is_kept:
            yield token.source or (token.data or "" if token.type == TokenType.TEXT else "")
        elif tag in PARAGRAPHS or tag in LINES or tag in LISTS:
            yield "<hr>" if tag in PARAGRAPHS else "<div></div>"
