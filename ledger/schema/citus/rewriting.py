"""Spelling out our SQL for Citus, which routes a statement to a node only if its text shows every table and the tenant.

PostgreSQL inlines a function in SQL while it plans, which is too late for that. So here it is inlined as text.
"""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from ledger.errors import LedgerError
from ledger.schema.sql_text import code_of

CALL = re.compile(r"\bledger_data\.(\w+)\s*\(")
# Not as the type of a cast, nor before a column's name.
TABLE = re.compile(r"(?<!::)\bledger_data\.(\w+)\b(?![(.\[])")
CLAUSE_OR_BRACKET = re.compile(
    r"[][();]|\b(?:distinct from|from|join|select|perform|where|by|having"
    r"|window|limit|offset|returning|set|into|loop)\b",
    re.IGNORECASE,
)
STARTS_AN_ITEM = re.compile(r"(?:\b(?:from|join|(lateral))|,)\s*\Z", re.IGNORECASE)
NAMED_ARGUMENT = re.compile(r"\s*(\w+)\s*=>(.*)", re.DOTALL)
ALIAS = re.compile(
    r"\s+(?!(?:where|on|using|join|inner|left|right|cross|full|fetch|group|order|window|having|limit|offset|union|except|for|loop|into)\b)\w",
    re.IGNORECASE,
)


class Unroutable(LedgerError):
    """SQL in a form that cannot be spelt out. Left as it is, it would ask every node, or give a wrong answer."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"This cannot run on Citus: {reason}. docs/architecture.md has the rules.")


@dataclass(frozen=True)
class Inlinable:
    """A set-returning function in SQL. Each parameter is [name, type, default], and each column [name, type]."""

    body: str
    parameters: list[list[str]]
    columns: list[list[str]]


def inlined(text: str, functions: Mapping[str, Inlinable], numbers: Iterator[int] | None = None) -> str:
    """With a subquery for each call of these functions."""
    numbers = numbers or itertools.count(1)
    # From the end, so that a call in another's arguments comes first, and earlier places stay as they are.
    for call in reversed([each for each in CALL.finditer(code_of(text)) if each[1] in functions]):
        code, name = code_of(text), call[1]
        is_lateral = _item_of_from(code, call)[1] is not None
        commas = _commas(code, call.end())
        after = commas[-1] + 1
        if re.match(r"\s+with\b", code[after:], re.IGNORECASE):
            raise Unroutable(f"{name} is inlined, and so cannot be called with ordinality")
        arguments = [
            text[start + 1 : end] for start, end in itertools.pairwise(commas) if code[start + 1 : end].strip()
        ]
        subquery = inlined(_subquery(name, functions[name], arguments, f"call_{next(numbers)}"), functions, numbers)
        alias = "" if ALIAS.match(code, after) else f" {name}"
        text = f"{text[: call.start()]}{'' if is_lateral else 'lateral '}{subquery}{alias}{text[after:]}"
    return text


def routed(query: str, tables: Collection[str]) -> str:
    """With each of these tables narrowed to the caller's tenant, as a constant."""
    code = code_of(query)
    for table in reversed([each for each in TABLE.finditer(code) if each[1] in tables]):
        _item_of_from(code, table)
        alias = "" if ALIAS.match(code, table.end()) else f" {table[1]}"
        narrowed = f"(select * from {table[0]} where tenant_id = ledger_data.planned_tenant()){alias}"
        query = query[: table.start()] + narrowed + query[table.end() :]
    return query


def _item_of_from(code: str, name: re.Match[str]) -> re.Match[str]:
    """The word or comma before a name, which must stand as an item of a FROM list."""
    clauses = [""]  # the latest, at each depth of brackets
    for token in CLAUSE_OR_BRACKET.findall(code, 0, name.start()):
        if token in "([":
            clauses.append("")
        elif token in ")]":
            clauses = clauses[:-1] or [""]
        else:
            clauses[-1] = token.lower()
    start = STARTS_AN_ITEM.search(code[: name.start()].rstrip()[-10:])
    if start is None or clauses[-1] not in ("from", "join"):
        raise Unroutable(f"ledger_data.{name[1]} is read other than as a plain item of a FROM list")
    return start


def _commas(code: str, start: int) -> list[int]:
    """The places of a call's two brackets, and of the commas between its arguments."""
    places, depth = [start - 1], 0
    for place in range(start, len(code)):
        depth += (code[place] in "([") - (code[place] in ")]")
        if depth < 0:
            break
        if depth == 0 and code[place] == ",":
            places.append(place)
    return [*places, place]


def _subquery(name: str, function: Inlinable, arguments: list[str], call: str) -> str:
    """The arguments stand beside the body and not in it, where its own names could capture theirs."""
    if re.search(r"[$;]", code_of(function.body)):
        raise Unroutable(f"{name} is inlined, and so must be one query, with no semicolon or dollar sign")
    given = {parameter: default for parameter, _, default in function.parameters}
    for parameter, argument in zip(list(given), arguments, strict=False):
        named = NAMED_ARGUMENT.fullmatch(argument)
        given[named[1] if named else parameter] = named[2] if named else argument
    if None in given.values() or max(len(given), len(arguments)) > len(function.parameters):
        raise Unroutable(f"a call of {name} does not fit its parameters")
    values = ", ".join(f"({given[each]}\n)::{kind} as {call}_{each}" for each, kind, _ in function.parameters)

    body = function.body
    words = re.finditer(r"(?<![\w.])(\w+)\b(?!\s*=>)", code_of(body))
    for use in reversed([each for each in words if each[1] in given]):
        body = f"{body[: use.start()]}({call}.{call}_{use[1]}){body[use.end() :]}"
    columns = ", ".join(f'result."{each}"::{kind} as "{each}"' for each, kind in function.columns)
    names = ", ".join(f'"{each}"' for each, _ in function.columns)
    return f"(select {columns} from (select {values}) {call}, lateral ({body}\n) result ({names}))"
