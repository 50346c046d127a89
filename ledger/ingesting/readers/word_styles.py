"""What a Word file's styles and numbering definitions make of a paragraph."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from ledger.ingesting.readers import numerals

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
LEVELS = 9
LONGEST_CHAIN = 20  # of styles based on each other, which may form a circle
LONGEST_LABEL = 100
HEADING_NAME = re.compile(r"heading ?([1-9])|title", re.IGNORECASE)


def find(element: Element | None, *path: str) -> Element | None:
    for name in path:
        element = None if element is None else element.find(W + name)
    return element


def value(element: Element | None, *path: str) -> str | None:
    """A switch that is on has no value in the file, and "true" here."""
    found = find(element, *path)
    return None if found is None else found.get(W + "val", "true")


def first(holders: Iterable[Element], *path: str) -> str | None:
    return next((found for holder in holders if (found := value(holder, *path)) is not None), None)


def is_on(setting: str | None) -> bool:
    return setting in ("true", "1", "on")


class Styles:
    def __init__(self, roots: Iterable[Element]) -> None:
        self._styles = {style.get(W + "styleId"): style for root in roots for style in root.findall(W + "style")}

    def chain(self, style_id: str | None) -> Iterator[Element]:
        """A style, and those that it is based on."""
        for _ in range(LONGEST_CHAIN):
            if style_id is None or (style := self._styles.get(style_id)) is None:
                return
            yield style
            style_id = value(style, "basedOn")

    def heading_level(self, paragraph: Element) -> int | None:
        style_id = value(paragraph, "pPr", "pStyle")
        for holder in (paragraph, *self.chain(style_id)):
            if (outline := value(holder, "pPr", "outlineLvl")) is not None:
                return int(outline) + 1 if 0 <= int(outline) < LEVELS else None
            if named := HEADING_NAME.fullmatch(value(holder, "name") or ""):
                return int(named[1] or 1)
        named = HEADING_NAME.fullmatch(style_id or "")
        return int(named[1] or 1) if named else None


class Numbering:
    """Counts list items in the order of the text. Word stores no numbers, and contracts cite their clauses by them."""

    def __init__(self, roots: list[Element], styles: Styles) -> None:
        abstracts = {each.get(W + "abstractNumId"): each for root in roots for each in root.findall(W + "abstractNum")}
        lists = {each.get(W + "numId"): each for root in roots for each in root.findall(W + "num")}
        levels_of = {each: _by_level(each.findall(W + "lvl")) for each in abstracts.values()}
        self._levels: dict[str | None, dict[int, Element]] = {}
        self._restarts: dict[str | None, dict[int, int]] = {}
        self._counts: dict[str | None, dict[int, int]] = {}
        shared: dict[Element, dict[int, int]] = {}
        for list_id, definition in lists.items():
            abstract = abstracts.get(value(definition, "abstractNumId"))
            if link := value(abstract, "numStyleLink"):
                linked = lists.get(first(styles.chain(link), "pPr", "numPr", "numId"))
                abstract = abstracts.get(value(linked, "abstractNumId"))
            if abstract is None:
                continue
            overrides = _by_level(definition.findall(W + "lvlOverride"))
            own = {depth: level for depth, each in overrides.items() if (level := find(each, "lvl")) is not None}
            self._levels[list_id] = levels_of[abstract] | own
            self._restarts[list_id] = {
                depth: int(start) for depth, each in overrides.items() if (start := value(each, "startOverride"))
            }
            # Lists with one definition count on from each other, unless they restart.
            self._counts[list_id] = shared.setdefault(abstract, {})

    def label(self, holders: list[Element]) -> tuple[int, str] | None:
        """The depth and label of the next item. `holders` are its paragraph and that one's styles."""
        list_id = first(holders, "pPr", "numPr", "numId")
        if (levels := self._levels.get(list_id)) is None:
            return None
        style_id = value(holders[0], "pPr", "pStyle")
        by_style = (depth for depth, level in levels.items() if style_id and value(level, "pStyle") == style_id)
        depth = int(first(holders, "pPr", "numPr", "ilvl") or next(by_style, 0))
        if depth not in levels:
            return None
        counts = self._counts[list_id]
        for above in range(depth):
            counts.setdefault(above, _start(levels.get(above)))
        following = counts[depth] + 1 if depth in counts else _start(levels[depth])
        counts[depth] = self._restarts[list_id].pop(depth, following)
        for below in range(depth + 1, LEVELS):
            if value(levels.get(below), "lvlRestart") != "0":
                counts.pop(below, None)
        if value(levels[depth], "numFmt") == "bullet":
            return depth, "-"

        def number(match: re.Match[str]) -> str:
            place = int(match[1]) - 1
            style = None if is_on(value(levels[depth], "isLgl")) else value(levels.get(place), "numFmt")
            return "" if style == "none" else numerals.spell(counts.get(place, 1), style)

        pattern = value(levels[depth], "lvlText")
        return depth, re.sub("%([1-9])", number, f"%{depth + 1}." if pattern is None else pattern[:LONGEST_LABEL])


def _by_level(elements: list[Element]) -> dict[int, Element]:
    return {depth: each for each in elements if 0 <= (depth := int(each.get(W + "ilvl", 0))) < LEVELS}


def _start(level: Element | None) -> int:
    return int(value(level, "start") or 1)
