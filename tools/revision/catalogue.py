"""What a database's two schemas hold."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from ledger.db.database import Transaction

OURS = "('ledger'::regnamespace, 'ledger_data'::regnamespace)"
# `doctor` leaves comments and tuning to the operator, but a migration must carry them.
OBJECTS = f"""
    select kind, name, digest from ledger_data.schema_objects()
    union all
    select 'comment', o.identity, description from pg_description, pg_identify_object(classoid, objoid, objsubid) o
    where coalesce(o.schema, o.name) in ('ledger', 'ledger_data')
    union all
    select 'tuning', c.oid::regclass::text, concat(reloptions, relreplident, (
        select string_agg(concat(attname, attstorage, attstattarget, estimates), ',' order by attname)
        from pg_attribute join pg_type t on t.oid = atttypid,
            -- Some builds keep notes of their own among a column's options.
            lateral (select string_agg(o, ',') as estimates from unnest(attoptions) o where o ~ '^n_distinct') e
        where attrelid = c.oid and attnum > 0
            and (attstorage <> typstorage or attstattarget is not null or estimates is not null)
    ))
    from pg_class c where relnamespace in {OURS} and relkind = 'r'
"""
FUNCTIONS = f"""
    select oid::regprocedure::text, concat(prokind, pg_get_function_arguments(oid), pg_get_function_result(oid))
    from pg_proc where pronamespace in {OURS}
"""
RELATIONS = f"""
    select c.oid::regclass::text, case relkind when 'r' then 'table' when 'v' then 'view' else 'type' end,
        substring(obj_description(c.oid, 'pg_class') from '^derived: (\\w+)'),
        exists (select from pg_trigger where tgrelid = c.oid and tgname = 'append_only'),
        array(
            select concat(
                quote_ident(attname), ' ', format_type(atttypid, atttypmod),
                ' collate ' || nullif(attcollation, typcollation)::regcollation,
                ' default ' || pg_get_expr(adbin, adrelid), case when attnotnull then ' not null' end
            )
            from pg_attribute join pg_type t on t.oid = atttypid
            left join pg_attrdef on (adrelid, adnum) = (attrelid, attnum)
            where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum
        )
    from pg_class c where relnamespace in {OURS} and relkind in ('r', 'v', 'c')
"""
INDEXES = f"""
    select indexrelid::regclass::text, indrelid::regclass::text, pg_get_indexdef(indexrelid), indisunique
    from pg_index join pg_class c on c.oid = indrelid where relnamespace in {OURS}
"""
CONSTRAINTS = f"""
    select format('%I on %s', conname, conrelid::regclass), conrelid::regclass::text, pg_get_constraintdef(oid, true),
        contype in ('p', 'u', 'x')
    from pg_constraint where connamespace in {OURS} and conrelid <> 0 and contype <> 'n'
"""
# A function's name ends in its bracket, which tells it from a view of that name.
SUBJECT = re.compile(r"ledger(?:_data)?\.\w+\(?")


class Relation(NamedTuple):
    kind: str
    part: str | None  # for a derived table, the part that is remade with it
    is_append_only: bool
    columns: list[str]


class Attachment(NamedTuple):
    """An index or a constraint."""

    table: str
    definition: str
    is_unique: bool


@dataclass(frozen=True)
class Catalogue:
    digests: dict[tuple[str, str], str]
    functions: dict[str, str]  # from each signature to what `create or replace` cannot change
    relations: dict[str, Relation]
    indexes: dict[str, Attachment]
    constraints: dict[str, Attachment]

    @classmethod
    def read(cls, transaction: Transaction) -> Self:
        def named(query: str, kind: Any) -> dict[str, Any]:
            return {name: kind(*rest) for name, *rest in transaction.run(query)}

        return cls(
            {(kind, name): digest for kind, name, digest in transaction.run(OBJECTS)},
            named(FUNCTIONS, str),
            named(RELATIONS, Relation),
            named(INDEXES, Attachment),
            named(CONSTRAINTS, Attachment),
        )

    def differences(self, other: Self) -> list[tuple[str, str]]:
        """The kind and name of each object that the two do not share."""
        return sorted({key for key, _ in self.digests.items() ^ other.digests.items()})

    def subject(self, kind: str, name: str) -> str | None:
        """The table, view, type or function that an object belongs to."""
        if kind == "index":
            return self.indexes[name].table if name in self.indexes else None
        return found[0] if (found := SUBJECT.search(name)) else None
