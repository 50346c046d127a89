"""reStructuredText. The file is stored as it is, and docutils only finds its title and date."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import dates, text_files
from ledger.ingesting.readers.found import Found
from ledger.ingesting.readers.origin import Origin
from ledger.ingesting.readers.prose import SCOPES

if TYPE_CHECKING:
    from docutils import nodes

OPENING = 5_000  # characters in which the title and date are sought
# docutils does not know Sphinx's roles, such as :mod:`os` and :ref:`the guide <guide>`.
ROLE = re.compile(r":[\w:.+-]+:`[~!]?([^`<]*)(?:<[^`]*>)?`")
VERSION_CONTROL_DATE = re.compile(r"\$Date(?:: (\d{4}[-/]\d\d[-/]\d\d)[^$]*)?\$")


def read(origin: Origin) -> Iterator[Found]:
    text = text_files.read(origin.path, limits.DOCUMENT_LENGTH, origin.options.encoding)
    if not text.strip():
        return
    title, fields = _front(text[:OPENING])
    if any(SCOPES.match(f"{name}:") for name in fields):
        raise InvalidInput("it is not read from the file's fields; remove it, and give --scope", "policy_scope")
    key = "published_at" if fields.get("published_at") else "date"
    stated = VERSION_CONTROL_DATE.sub(r"\1", fields.get(key, ""))
    # A placeholder such as |today| is filled in when the pages are built, and says nothing about the text.
    published_at = dates.read(stated if re.search(r"\d", stated) else None, key, origin.options.dates)
    title = fields.get("title") or title or origin.path.name
    yield origin.found(origin.document(text, title=title, published_at=published_at))


def _front(opening: str) -> tuple[str | None, dict[str, str]]:
    """The first heading, and the fields that come before the first paragraph."""
    from docutils import frontend, nodes, utils
    from docutils.parsers.rst import Parser

    settings = frontend.get_default_settings(Parser)
    # No directive may open a file or an address, and no complaint about Sphinx's own is printed.
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5
    settings.syntax_highlight = "none"
    document = utils.new_document("", settings)
    try:
        Parser().parse(opening, document)
    except RecursionError:
        raise InvalidInput("its lists or quotations are nested too deeply to be read") from None
    fields: dict[str, str] = {}
    for node in document.findall(nodes.Element):
        if isinstance(node.parent, nodes.document | nodes.section) and isinstance(node, nodes.paragraph):
            break
        if isinstance(node, nodes.field) and isinstance(node.parent.parent, nodes.document | nodes.section):
            fields.setdefault(node[0].astext().lower(), " ".join(node[1].astext().split()))
        elif isinstance(node, nodes.meta):
            fields.setdefault(node.get("name", "").lower(), node.get("content", ""))
    section = next(document.findall(nodes.section), None)
    return (_heading(section[0], document) if section else None), fields


def _heading(title: "nodes.Node", document: "nodes.document") -> str:
    from docutils import nodes

    def shown(part: nodes.Node) -> str:
        if isinstance(part, nodes.substitution_reference) and part["refname"] in document.substitution_defs:
            definition = document.substitution_defs[part["refname"]]
            return "" if definition.next_node(nodes.image) else definition.astext()
        if isinstance(part, nodes.problematic):
            return ROLE.sub(lambda role: role[1].strip(), part.astext())
        return part.astext()

    return " ".join("".join(map(shown, title.children)).split())
