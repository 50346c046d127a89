"""The SQL that takes one schema to another. Each statement is run as it is written, so the draft is known to work."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from psycopg import sql

from ledger.db.database import Transaction
from ledger.errors import LedgerError
from ledger.schema import backlog, sql_text
from ledger.schema.citus.definitions import VIEW_COLUMNS

from .catalogue import Attachment, Catalogue

CREATED = re.compile(r"^create [a-z ]+ (ledger(?:_data)?\.\w+\(?)", re.MULTILINE)
# Which statements of its file mend each kind of difference in a table that stays.
MENDED_BY = {
    "comment": ("comment",),
    "table": ("alter",),
    "tuning": ("alter", "call"),
    "policy": ("call",),
    "trigger": ("call",),
    "grant": ("call", "grant", "revoke"),
}


class CannotDraft(LedgerError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason} If it must be so, make that change by hand in the revision's .before.sql.")


class Draft:
    def __init__(self, transaction: Transaction, wanted: Catalogue, files: Sequence[Path]) -> None:
        """`transaction` has the old schema. `files` are those of sql/, in order, which built `wanted`."""
        self._transaction = transaction
        self._wanted = wanted
        self._files = files
        self._statements: list[str] = []

    def write(self) -> str:
        """Empty if there is no difference."""
        if not self._now().differences(self._wanted):
            return ""
        self._add("set local check_function_bodies = off;  -- A body may name what comes later.")
        emptied_parts = self._drop_what_cannot_be_replaced()
        self._run_changed_files()
        self._change_constraints()
        self._change_indexes()
        for part in emptied_parts:
            self._add(f"call ledger_data.enqueue_refill('{part}');")

        self._transaction.run(backlog.small_steps())
        if left := self._now().differences(self._wanted):
            raise CannotDraft(f"These would still differ from sql/: {', '.join(map(' '.join, left))}.")
        return "\n\n".join(self._statements) + "\n"

    def _drop_what_cannot_be_replaced(self) -> list[str]:
        """Never with `cascade`, which would take users' own views along. Returns the parts that lose their tables."""
        old = self._now()
        doomed = {name for name, header in old.functions.items() if self._wanted.functions.get(name) != header}
        doomed |= {name for name in old.relations if not self._can_stay(old, name)}
        gone_views = {name for name in doomed - self._wanted.relations.keys() if _kind(old, name) == "view"}
        while more := self._dependents(old, doomed) - doomed:
            doomed |= more

        # A view stays, since users' views hang on it. Without its query it lets go of what is dropped.
        for name, columns in sorted(self._transaction.run(VIEW_COLUMNS).all()):
            if name in doomed - gone_views:
                self._add(f"create or replace view {name} as select {columns} where false;")
        by_kind = defaultdict(list)
        for name in sorted(doomed):
            by_kind[_kind(old, name)].append(name)
        by_kind["view"] = sorted(gone_views)
        self._cancel_deferred("relation", by_kind["table"])
        for kind in ("view", "routine", "table", "type"):
            if by_kind[kind]:
                self._add(f"drop {kind}\n    " + ",\n    ".join(by_kind[kind]) + ";")
        parts = {self._part(old, name) for name in by_kind["table"]}
        parts |= {each.part for name, each in self._wanted.relations.items() if each.part and name not in old.relations}
        return sorted(parts)

    def _can_stay(self, old: Catalogue, name: str) -> bool:
        before, after = old.relations[name], self._wanted.relations.get(name)
        if after is None:
            return False
        if after.part:
            keys = [
                {index: each for index, each in catalogue.indexes.items() if each.table == name and each.is_unique}
                for catalogue in (old, self._wanted)
            ]
            return before.columns == after.columns and keys[0] == keys[1]
        if after.columns[: len(before.columns)] == before.columns:
            return True
        if before.kind == "view":
            raise CannotDraft(f"The view {name} may only gain columns at its end, since users' views hang on it.")
        return False

    def _part(self, old: Catalogue, table: str) -> str:
        if part := (self._wanted.relations.get(table) or old.relations[table]).part:
            return part
        raise CannotDraft(f"{table} holds data that cannot be remade, so it may only gain columns at its end.")

    def _dependents(self, old: Catalogue, doomed: set[str]) -> set[str]:
        """What would go with these, as PostgreSQL shows by a trial; and the other tables of their parts."""
        parts = {self._part(old, name) for name in doomed if _kind(old, name) == "table"}
        with closing(self._transaction.connection.begin_nested()):
            for name in doomed:
                self._transaction.run(f"drop {_kind(old, name)} if exists {name} cascade")
            left = self._now()
        harmed = {old.subject(*key) for key in old.digests.keys() - left.digests.keys()}
        return (old.functions.keys() - left.functions.keys()) | {
            name
            for name in old.relations
            if name in harmed or (self._wanted.relations.get(name) or old.relations[name]).part in parts
        }

    def _run_changed_files(self) -> None:
        old = self._now()
        changed: defaultdict[str | None, set[str]] = defaultdict(set)
        for kind, name in old.differences(self._wanted):
            changed[self._wanted.subject(kind, name) or old.subject(kind, name)].add(kind)
        texts = [path.read_text(encoding="utf-8").strip() for path in self._files]
        subjects = [CREATED.findall(text) for text in texts]
        # The first file has what belongs to no object of its own.
        if changed.keys() - {name for names in subjects for name in names}:
            self._add(texts[0])
        for text, names in list(zip(texts, subjects, strict=True))[1:]:
            if changed.keys().isdisjoint(names):
                continue
            if _kind(old, names[0]) in ("table", "type"):
                self._add_columns(old, names[0])
                verbs = tuple(verb for kind in changed[names[0]] for verb in MENDED_BY.get(kind, ()))
                for statement in sql_text.statements(text):
                    if sql_text.code_of(statement).lstrip().startswith(verbs):
                        self._add(statement.strip())
            else:
                self._add(text)

    def _add_columns(self, old: Catalogue, name: str) -> None:
        before = old.relations[name]
        for column in self._wanted.relations[name].columns[len(before.columns) :]:
            if before.kind == "type":
                self._add(f"alter type {name} add attribute {column};")
                continue
            if before.is_append_only and re.search(" default | not null", column):
                raise CannotDraft(f"{name} is append-only, so its new column must be null in old rows: {column}.")
            file = self._transaction.value("select pg_relation_filenode(%s::text)", name)
            self._add(f"alter table {name} add column {column};")
            if self._transaction.value("select pg_relation_filenode(%s::text)", name) != file:
                raise CannotDraft(f"This would rewrite all of {name}, while writers wait: {column}.")

    def _change_constraints(self) -> None:
        old = self._now().constraints
        for name, each in _changed(old, self._wanted.constraints):
            self._cancel_deferred("name", [name])
            self._add(f"alter table {each.table} drop constraint {name.partition(' on ')[0]};")
        for name, each in _changed(self._wanted.constraints, old):
            _refuse_if_unique(name, each)
            constraint = f"constraint {name.partition(' on ')[0]}"
            self._add(f"alter table {each.table} add {constraint} {each.definition} not valid;")
            self._defer(each.table, "constraint", name, f"alter table {each.table} validate {constraint}")

    def _change_indexes(self) -> None:
        """An index is dropped only once the new ones are there."""
        old = self._now().indexes
        for name, each in _changed(self._wanted.indexes, old):
            _refuse_if_unique(name, each)
            if name in old:
                raise CannotDraft(f"Give the changed index {name} a new name, so that the old one serves meanwhile.")
            # A build that was interrupted leaves an invalid index behind.
            building = each.definition.replace("CREATE INDEX", "create index concurrently", 1)
            self._defer(each.table, "index", name, f"drop index concurrently if exists {name}", building)
        for name, each in _changed(old, self._wanted.indexes):
            self._defer(each.table, "index", name, f"drop index concurrently if exists {name}")

    def _defer(self, table: str, kind: str, name: str, *statements: str) -> None:
        self._add(
            "insert into ledger.schema_backlog (relation, kind, name, statements)\n"
            f"values ({_literals([table, kind, name])}, array[{_literals(statements)}]);"
        )

    def _cancel_deferred(self, column: str, names: Sequence[str]) -> None:
        """An earlier revision may have left a step for what this one drops."""
        if names and self._transaction.value("select to_regclass('ledger.schema_backlog')"):
            self._add(f"delete from ledger.schema_backlog where {column} in ({_literals(names)});")

    def _now(self) -> Catalogue:
        return Catalogue.read(self._transaction)

    def _add(self, statement: str) -> None:
        self._transaction.run(statement)
        self._statements.append(statement)


def _kind(catalogue: Catalogue, name: str) -> str | None:
    if name in catalogue.relations:
        return catalogue.relations[name].kind
    return "routine" if name in catalogue.functions else None


def _changed(these: dict[str, Attachment], others: dict[str, Attachment]) -> Iterator[tuple[str, Attachment]]:
    return ((name, each) for name, each in sorted(these.items()) if others.get(name) != each)


def _refuse_if_unique(name: str, each: Attachment) -> None:
    if each.is_unique:
        raise CannotDraft(f"The new key {name} is needed at once, and writers would wait while it is built.")


def _literals(texts: Iterable[str]) -> str:
    return ", ".join(sql.Literal(each).as_string().strip() for each in texts)
