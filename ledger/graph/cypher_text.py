"""The little that must be known of a Cypher query to hand it to AGE, which wants its columns declared."""

import re
from collections import Counter

from ledger.errors import InvalidInput

TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?:`[^`]*`)+|\$?\w+|\S""", re.DOTALL
)
WRITES = {"CREATE", "MERGE", "SET", "DELETE", "REMOVE"}
AFTER_THE_ITEMS = {"ORDER", "SKIP", "LIMIT", "UNION"}


def returned_names(query: str) -> list[str]:
    """The name of each item that the query returns: its alias, or else its own text."""
    tokens = [token for token in TOKEN.finditer(query) if not token["comment"]]
    items: list[list[re.Match[str]]] = []
    is_returning = False
    depth = 0
    for index, token in enumerate(tokens):
        word = _keyword(tokens, index)
        if word in WRITES:
            raise InvalidInput(f"A graph is a view of the ledger, so {word} is refused. Append a claim instead.")
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth == 0 and word == "RETURN" and not items:
            items, is_returning = [[]], True
        elif depth == 0 and word in AFTER_THE_ITEMS:
            is_returning = False
        elif is_returning and depth == 0 and token[0] == ",":
            items.append([])
        elif is_returning and not (word == "DISTINCT" and items == [[]]):
            items[-1].append(token)
    if not items or not all(items) or items[0][0][0] == "*":
        raise InvalidInput("The query needs a RETURN that names each item, such as RETURN n.id, n.name.")
    return distinct([_name(query, item) for item in items])


def parameter_names(query: str) -> list[str]:
    return sorted({token[0][1:] for token in TOKEN.finditer(query) if re.fullmatch(r"\$\w+", token[0])})


def sql_function(query: str) -> str | None:
    """AGE takes `schema.name(...)` for a call of that SQL function."""
    words = [token[0] for token in TOKEN.finditer(query) if not token["comment"]]
    calls = (words[n - 1 : n + 2] for n in range(1, len(words) - 2) if (words[n], words[n + 2]) == (".", "("))
    return "".join(next(calls, [])) or None


def distinct(names: list[str]) -> list[str]:
    """Numbers the repeats, so that no column hides another in a row."""
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


def _keyword(tokens: list[re.Match[str]], index: int) -> str | None:
    """A word in capitals, unless it is a property, a label, a key or an alias."""
    before = tokens[index - 1][0].upper() if index else ""
    after = tokens[index + 1][0] if index + 1 < len(tokens) else ""
    return None if before in (".", ":", "AS") or after == ":" else tokens[index][0].upper()


def _name(query: str, item: list[re.Match[str]]) -> str:
    if len(item) > 2 and item[-2][0].upper() == "AS":
        return item[-1][0].strip("`")
    return query[item[0].start() : item[-1].end()]
