"""Spelling out our SQL for Citus, which routes a statement to a node only if its text shows every table and the tenant.

PostgreSQL inlines a function in SQL while it plans, which is too late for that. So here it is inlined as text.
"""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

COMMENT_OR_STRING = re.compile(r"--[^\n]*|/\*.*?\*/|\b[eE]'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'", re.DOTALL)
SEMICOLON_OR_QUOTED = re.compile(rf'{COMMENT_OR_STRING.pattern}|"[^"]*"|(\$\w*\$).*?\1|;', re.DOTALL)
CALL_IN_FROM = re.compile(r"(\bfrom|\bjoin|\blateral|,)\s+ledger_data\.(\w+)\(", re.IGNORECASE)
TABLE_IN_FROM = re.compile(r"(?:\bfrom|\bjoin|,)\s+(ledger_data\.(\w+))\b(?![(.\[])", re.IGNORECASE)
NAMED_ARGUMENT = re.compile(r"\s*(\w+)\s*=>(.*)", re.DOTALL)
ALIAS = re.compile(
    r"\s+(?!(?:where|on|using|join|inner|left|right|cross|full|fetch|group|order|window|having|limit|offset|union|except|for|loop|into)\b)\w",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Inlinable:
    """A set-returning function in SQL. Each parameter is [name, type, default], and each column [name, type]."""

    body: str
    parameters: list[list[str]]
    columns: list[list[str]]


def inlined(text: str, functions: Mapping[str, Inlinable], numbers: Iterator[int] | None = None) -> str:
    """With a subquery for each call of these functions in a FROM list."""
    numbers = numbers or itertools.count(1)
    code = code_of(text)
    call = next((each for each in CALL_IN_FROM.finditer(code) if each[2] in functions), None)
    if call is None:
        return text
    commas = _commas(code, call.end())
    if re.match(r"\s+with\b", code[commas[-1] + 1 :], re.IGNORECASE):
        raise ValueError(f"{call[2]} is inlined, and so cannot be called with ordinality")
    arguments = [text[start + 1 : end] for start, end in itertools.pairwise(commas) if code[start + 1 : end].strip()]
    subquery = _subquery(functions[call[2]], arguments, f"call_{next(numbers)}")
    return "".join(
        [
            text[: call.end(1)],
            " " if call[1].lower() == "lateral" else " lateral ",
            inlined(subquery, functions, numbers),
            "" if ALIAS.match(code, commas[-1] + 1) else f" {call[2]}",
            inlined(text[commas[-1] + 1 :], functions, numbers),
        ]
    )


def routed(query: str, tables: Collection[str]) -> str:
    """With each of these tables narrowed to the caller's tenant, as a constant."""
    code = code_of(query)
    for table in reversed([each for each in TABLE_IN_FROM.finditer(code) if each[2] in tables]):
        alias = "" if ALIAS.match(code, table.end()) else f" {table[2]}"
        narrowed = f"(select * from {table[1]} where tenant_id = ledger_data.planned_tenant()){alias}"
        query = query[: table.start(1)] + narrowed + query[table.end() :]
    return query


def statements(script: str) -> list[str]:
    """Citus sends a node the whole text that a change to a table came in, so each must come alone."""
    ends = [each.end() for each in SEMICOLON_OR_QUOTED.finditer(script) if each[0] == ";"]
    pieces = (script[start:end] for start, end in itertools.pairwise([0, *ends, len(script)]))
    return [each for each in pieces if code_of(each).strip(" \n;")]


def code_of(text: str) -> str:
    """Of the same length, with comments blanked and strings filled, so that nothing in them is taken for SQL."""
    return COMMENT_OR_STRING.sub(lambda found: (" " if found[0][0] in "-/" else "'") * len(found[0]), text)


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


def _subquery(function: Inlinable, arguments: list[str], call: str) -> str:
    """The arguments stand beside the body and not in it, where its own names could capture theirs."""
    given = {name: default for name, _, default in function.parameters}
    for name, argument in zip(list(given), arguments, strict=False):
        named = NAMED_ARGUMENT.fullmatch(argument)
        given[named[1] if named else name] = named[2] if named else argument
    values = ", ".join(f"({given[name]}\n)::{kind} as {call}_{name}" for name, kind, _ in function.parameters)

    body = function.body
    words = re.finditer(r"(?<![\w.])(\w+)\b(?!\s*=>)", code_of(body))
    for use in reversed([each for each in words if each[1] in given]):
        body = f"{body[: use.start()]}({call}.{call}_{use[1]}){body[use.end() :]}"
    columns = ", ".join(f'result."{name}"::{kind} as "{name}"' for name, kind in function.columns)
    names = ", ".join(f'"{name}"' for name, _ in function.columns)
    return f"(select {columns} from (select {values}) {call}, lateral ({body}\n) result ({names}))"
