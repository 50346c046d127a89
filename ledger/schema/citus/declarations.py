"""What a function or a table needs on Citus beyond the usual, as its own file in sql/ declares it.

A function says so in a line of its body, `-- citus: WORDS (why)`, and a table in its comment, `citus: WORDS`. Both are
in the catalogue, so they always belong to the schema that is being distributed.
"""

import re
from enum import Enum
from typing import TypeVar

from ledger.schema.citus.rewriting import Unroutable

DECLARATION = re.compile(r"^\s*(?:-- )?citus: ([^(\n]*)", re.MULTILINE)


class OfFunction(Enum):
    AS_OWNER = "runs as the owner"
    CALLERS_ON_NODES = "its callers run on nodes"
    IMMUTABLE = "immutable"
    TRUE = "true"
    DROPPED = "dropped"


class OfTable(Enum):
    """Any other table is distributed by tenant."""

    ON_COORDINATOR = "stays on the coordinator"
    ON_EVERY_NODE = "copied to every node"


Declaration = TypeVar("Declaration", OfFunction, OfTable)


def read(kind: type[Declaration], name: str, text: str | None) -> set[Declaration]:
    known = {each.value: each for each in kind}
    said = {words.strip() for words in DECLARATION.findall(text or "")}
    if unknown := said - known.keys():
        raise Unroutable(f"{name} declares {min(unknown)!r}, which is not one of: {', '.join(known)}")
    return {known[words] for words in said}
