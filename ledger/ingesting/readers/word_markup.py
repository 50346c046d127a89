"""Rewriting a Word file's XML into the part of the format that mammoth reads.

Left alone, it drops fields, formulas, headers and footers, shows hidden text, ignores what styles set, and counts each
list from 1 again after any other paragraph.
"""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

from ledger.ingesting.readers import raised_text
from ledger.ingesting.readers.raised_text import LOWERED, RAISED, Run
from ledger.ingesting.readers.word_styles import LEVELS, Numbering, Styles, W, find, first, is_on, value

LIST = "ul[style='list-style:none'] > li"  # The label is a part of the item's text.
STYLE_MAP = "\n".join(
    [f"p.Item{depth} => {' > '.join([LIST] * (depth + 1))}:fresh" for depth in range(LEVELS)]
    + [f"br[type='{kind}'] => br" for kind in ("page", "column")]
)
# mammoth reads through a smartTag.
RENAMED = {W + name: W + "smartTag" for name in ("fldSimple", "hyperlink", "dir", "bdo", "ruby", "rubyBase")}
RENAMED |= {W + "cr": W + "br", W + "ptab": W + "tab"}
DROPPED = {W + name for name in ("del", "moveFrom", "bookmarkStart", "bookmarkEnd", "commentReference")}
# Word draws a text box twice, as a Choice and as a Fallback. Pictures have no text.
DROPPED_ANYWHERE = ("}Choice", "}blip", "}imagedata", "}hlinkClick")
PROPERTIES = {W + name for name in ("pPr", "rPr", "trPr", "tcPr", "tblPr", "sdtPr", "sectPr")}
DEEPEST_FORMULA = 8


def bodies(parts: dict[str, Element]) -> list[Element]:
    return [root for name in ("document", "footnotes", "endnotes") for root in _roots(parts, name)]


def simplify(parts: dict[str, Element]) -> None:
    styles = Styles(_roots(parts, "styles"))
    rewriter = _Rewriter(styles, Numbering(_roots(parts, "numbering"), styles))
    for document in _roots(parts, "document"):
        _add_margins(document, parts)
    for root in bodies(parts):
        rewriter.rewrite(root, [])
    # Nothing refers to these any more, and mammoth would read them.
    for name in ("styles", "numbering", "comments"):
        for root in _roots(parts, name):
            root.clear()


def _roots(parts: dict[str, Element], name: str) -> list[Element]:
    return [root for root in parts.values() if root.tag == W + name]


def _add_margins(document: Element, parts: dict[str, Element]) -> None:
    """Puts each header before the body, and each footer after it, once."""
    if (body := find(document, "body")) is None:
        return
    links = (link for name, root in parts.items() if name.startswith("word/_rels/document") for link in root)
    targets = {link.get("Id"): parts.get("word/" + link.get("Target", "").rpartition("/")[2]) for link in links}
    shown: dict[Element, None] = {}
    for section in body.iter(W + "sectPr"):
        kinds = ("default", "first") if is_on(value(section, "titlePg")) else ("default",)
        for reference in section:
            link_id = next((text for name, text in reference.items() if name.endswith("}id")), None)
            if reference.get(W + "type") in kinds and (part := targets.get(link_id)) is not None:
                shown[part] = None
    distinct = {"".join(each.text or "" for each in part.iter(W + "t")): part for part in shown}
    worded = [part for text, part in distinct.items() if any(map(str.isalpha, text))]  # not a bare page number
    body[:0] = [block for part in worded if part.tag == W + "hdr" for block in part]
    body.extend([block for part in worded if part.tag == W + "ftr" for block in part])


class _Rewriter:
    def __init__(self, styles: Styles, numbering: Numbering) -> None:
        self._styles = styles
        self._numbering = numbering

    def rewrite(self, parent: Element, inherited: list[Element]) -> None:
        """`inherited` are the styles of the paragraph around it."""
        kept = []
        for child in parent:
            if child.tag in PROPERTIES:
                kept.append(child)
            elif child.tag.endswith("}oMath") or child.tag.endswith("}oMathPara"):
                kept.append(_text_run(raised_text.spell(_formula(child, ""))))
            elif child.tag == W + "p":
                self._paragraph(child, is_last=child is parent[-1])
                kept.append(child)
            elif not _is_dropped(child) and (child.tag != W + "r" or self._settle_run(child, inherited)):
                self.rewrite(child, inherited)
                _mend(child)
                kept.append(child)
        parent[:] = kept

    def _paragraph(self, paragraph: Element, is_last: bool) -> None:
        styles = list(self._styles.chain(value(paragraph, "pPr", "pStyle")))
        is_deleted = any(find(paragraph, "pPr", "rPr", name) is not None for name in ("del", "moveFrom"))
        heading = self._styles.heading_level(paragraph)
        item = None if is_deleted else self._numbering.label([paragraph, *styles])
        paragraph[:] = [child for child in paragraph if child.tag != W + "pPr"]
        self.rewrite(paragraph, styles)
        properties = Element(W + "pPr")
        if is_deleted and not is_last:
            SubElement(SubElement(properties, W + "rPr"), W + "del")  # It runs on into the next paragraph.
        elif heading or item:
            name = f"Heading{min(heading, 6)}" if heading else f"Item{item[0] if item else 0}"
            SubElement(properties, W + "pStyle", {W + "val": name})
        if item and any(each.text for each in paragraph.iter(W + "t")):
            paragraph.insert(0, _text_run(item[1] + " "))
        paragraph.insert(0, properties)

    def _settle_run(self, run: Element, inherited: list[Element]) -> bool:
        """Gives it only the properties that change its text, wherever they were set. Says whether it is shown."""
        holders = [run, *self._styles.chain(value(run, "rPr", "rStyle")), *inherited]
        if is_on(first(holders, "rPr", "vanish")):
            return False
        properties = Element(W + "rPr")
        if is_on(first(holders, "rPr", "strike")) or is_on(first(holders, "rPr", "dstrike")):
            SubElement(properties, W + "strike")
        alignment = first(holders, "rPr", "vertAlign")
        # Some people make an exponent by raising its digits.
        if (value(run, "rPr", "position") or "").lstrip("0").isdigit() and len(run.findtext(W + "t", "")) <= 3:
            alignment = "superscript"
        if alignment and find(run, "t") is not None:
            SubElement(properties, W + "vertAlign", {W + "val": alignment})
        run[:] = [properties] * bool(len(properties)) + [child for child in run if child.tag != W + "rPr"]
        return True


def _is_dropped(element: Element) -> bool:
    if element.tag == W + "tr":
        return find(element, "trPr", "del") is not None
    return element.tag in DROPPED or element.tag.endswith(DROPPED_ANYWHERE)


def _mend(element: Element) -> None:
    if element.tag == W + "tr" and (skipped := int(value(element, "trPr", "gridBefore") or 0)):
        element.insert(0, cell := Element(W + "tc"))
        SubElement(SubElement(cell, W + "tcPr"), W + "gridSpan", {W + "val": str(skipped)})
    elif element.tag == W + "sdt" and is_on(value(element, "sdtPr", "showingPlcHdr")):
        for prompt in element.iter(W + "t"):  # such as "Click here to enter text"
            prompt.text = ""
    elif (menu := find(element, "fldChar", "ffData", "ddList")) is not None:
        chosen = menu.findall(W + "listEntry")[int(value(menu, "result") or 0) :]
        SubElement(element, W + "t").text = value(chosen[0]) if chosen else ""
    elif element.tag == W + "ruby" and (reading := find(element, "rt")) is not None:
        element.remove(reading)
        element.extend([_text_run("("), *reading, _text_run(")")])
    element.tag = RENAMED.get(element.tag, element.tag)


def _text_run(text: str) -> Element:
    run = Element(W + "r")
    SubElement(run, W + "t").text = text
    return run


def _formula(element: Element, level: str) -> Iterator[Run]:
    name = element.tag.rpartition("}")[2]
    if name == "t":
        yield element.text or "", level
    elif name == "d":
        opening, between, closing = (_sign(element, *each) for each in (("beg", "("), ("sep", "|"), ("end", ")")))
        yield opening, level
        for number, part in enumerate(element.findall("{*}e")):
            yield between if number else "", level
            yield from _formula(part, level)
        yield closing, level
    elif name != "del":
        if name in ("sup", "deg", "sub", "lim"):
            level = level[:DEEPEST_FORMULA] + (RAISED if name in ("sup", "deg") else LOWERED)
        around = {"num": ("(", ")"), "den": ("/(", ")"), "rad": ("√(", ")"), "fName": ("", " "), "mr": ("", "; ")}
        opening, closing = (_sign(element, "", "∫"), "") if name == "nary" else around.get(name, ("", ""))
        yield opening, level
        for part in element:
            if part.tag.endswith("Pr"):
                continue
            yield from (run for run in _formula(part, level) if run[0])
            if name in ("mr", "eqArr", "oMathPara"):
                yield " ", level
        yield closing, level


def _sign(element: Element, place: str, default: str) -> str:
    """A bracket or an operator, which a formula gives among its properties."""
    found = element.find("*/{*}" + (f"{place}Chr" if place else "chr"))
    return default if found is None else next(iter(found.attrib.values()), default)
