"""Plain text and Markdown."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import dates, text_files
from ledger.ingesting.readers.found import Found
from ledger.ingesting.readers.origin import Origin

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=[\w#\"'])(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
STATED = re.compile(r"^(title|published_at|date)[ \t]*:(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE | re.IGNORECASE)
TOML_FRONT_MATTER = re.compile(r"\s*\+\+\+[ \t]*\n(.*?\n)\+\+\+[ \t]*(?:\n|\Z)", re.DOTALL)
# A file that says it is restricted must not load as an open one.
SCOPES = re.compile(r"^policy[ _-]?scopes?[ \t]*[:=]", re.MULTILINE | re.IGNORECASE)
OPENING = 20_000  # characters in which the title and date are sought


def read(origin: Origin) -> Iterator[Found]:
    text = text_files.read(origin.path, limits.DOCUMENT_LENGTH, origin.options.encoding)
    if not text.strip():
        return
    opening = re.sub(r"\r\n?", "\n", text[:OPENING])
    stated: dict[str, str] = {}
    if front := FRONT_MATTER.match(opening):
        stated = {name.lower(): _scalar(value) for name, value in STATED.findall(front[1])}
        if re.search(r"^\w+[ \t]*:", front[1], re.MULTILINE):
            opening = opening[front.end() :]
    elif front := TOML_FRONT_MATTER.match(opening):
        with suppress(tomllib.TOMLDecodeError, RecursionError):  # Then it is only text between two rules.
            stated = {name.lower(): str(value) for name, value in tomllib.loads(front[1]).items()}
            opening = opening[front.end() :]
    if front and SCOPES.search(front[1]):
        raise InvalidInput("it is not read from front matter; remove it, and give --scope", "policy_scope")
    key = "published_at" if stated.get("published_at") else "date"
    try:
        published_at = dates.read(stated.get(key), key, origin.options.dates)
    except InvalidInput as error:
        line = re.search(rf"^{key}[ \t]*[:=]", text, re.MULTILINE | re.IGNORECASE)
        yield origin.found(error, text.count("\n", 0, line.start()) + 1 if line else None)
        return
    title = stated.get("title") or _heading(opening) or origin.path.name
    yield origin.found(origin.document(text, title=title, published_at=published_at))


def _scalar(source: str) -> str:
    """Values are parsed one by one, since front matter is often not quite YAML, as in `title: Acme: a history`."""
    import yaml

    try:
        value = yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        value = source
    return "" if value in (None, "null", "~") else (value if isinstance(value, str) else source).strip()


def _heading(text: str) -> str | None:
    from markdown_it import MarkdownIt

    for token, inline in pairwise(MarkdownIt().parse(text)):
        if token.type == "heading_open":
            parts = (each for each in inline.children or () if each.type != "html_inline")
            return "".join(" " if each.type == "softbreak" else each.content for each in parts).strip()
    return None
