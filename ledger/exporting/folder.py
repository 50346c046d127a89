"""A load folder that gives the same facts in another tenant."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from ledger.db.database import Row
from ledger.exporting import spelling
from ledger.exporting.queries import CLAIM_STANDS, DETAILS, MENTION_STANDS, OWN, stands
from ledger.exporting.snapshot import Snapshot
from ledger.records.caller import AllScopes
from ledger.records.manifest import MANIFEST, Manifest
from ledger.records.vocabulary import Vocabulary

VOCABULARY = f"select definition from ledger_data.vocabularies where {OWN} order by record_no desc limit 1"

# Sources are shared by the tenant. But with only some scopes, those that nothing visible uses are left out.
USES_SOURCE = (
    "(%s or exists (select from ledger_data.documents d where d.tenant_id = w.tenant_id and d.source_id = {}))"
)
SOURCES = f"""
    select distinct on (source_id) source_id, weight from ledger_data.weights w
    where {OWN} and {USES_SOURCE.format("w.source_id")}
    order by source_id, entry_no desc, record_no desc
"""
RETRACTIONS = f"""
    select kind, target, case action when 'erase' then left('erased: ' || reason, 100000) else reason end as reason,
        nullif(scopes, '{{}}') as policy_scope
    from (
        select distinct on (kind, target) * from ledger_data.withdrawals where {OWN}
        order by kind, target, entry_no desc, record_no desc
    ) w
    where action <> 'reinstate' and kind <> 'tenant' and (kind <> 'source' or {USES_SOURCE.format("w.target")})
    order by record_no
"""
# In the order of arrival, which decides between two texts of one time.
PUBLICATIONS = f"""
    select d.document_id, d.source_id, t.title, t.uri, t.metadata,
        case when p.is_stated then p.published_at end as published_at,
        case when p.is_stated then p.recorded_at else p.published_at end as recorded_at, d.scopes as policy_scope,
        v.page_starts, convert_from(v.body, 'UTF8') as text
    from ledger_data.documents d
    cross join lateral (
        select * from ledger_data.publications where tenant_id = d.tenant_id and document_id = d.document_id offset 0
    ) p
    cross join lateral (
        select * from ledger_data.revisions where tenant_id = d.tenant_id and record_no = p.revision_no offset 0
    ) v
    {DETAILS}
    where d.kind = 'document' and {stands("d")} and {{}}
    order by d.record_no, p.record_no
"""
# A claim of an undated text was observed when that was recorded, which is no date that a writer gave. If the text was
# dated earlier afterwards, a load can give such a claim again only by appending it before that date arrives.
IS_BACKDATED = """not {0}.{1} and exists (
    select from ledger_data.publications dated
    where dated.tenant_id = {0}.tenant_id and dated.revision_no = {0}.revision_no and dated.is_stated
        and dated.published_at < {0}.{2} offset 0
)"""
# With the texts that were recorded at the same time, since their order decides which is current.
FIRST_PUBLICATIONS = PUBLICATIONS.format(f"""not p.is_stated and (p.document_id, p.published_at) in (
    select document_id, published_at from ledger_data.publications undated
    where {OWN} and {IS_BACKDATED.format("undated", "is_stated", "published_at")}
)""")
EVENTS = f"""
    select e.event_id, d.source_id, e.type, e.time, e.participants, e.scopes as policy_scope, (
        select convert_from(body, 'UTF8') from ledger_data.revisions
        where tenant_id = e.tenant_id and record_no = e.revision_no
    ) as payload
    from ledger_data.events e, lateral (
        select source_id from ledger_data.documents
        where tenant_id = e.tenant_id and document_id = e.document_id offset 0
    ) d
    where e.extractor_version is null and {stands("e")}
    order by e.record_no
"""
MENTION = """
    case when e.extractor_version is not null then json_build_object(
        'extractor_version', e.extractor_version,
        'source_revision', (
            select revision from ledger_data.revisions where tenant_id = e.tenant_id and record_no = e.revision_no
        ),
        'source_span', json_build_object('start', e.span_start, 'end', e.span_end)
    ) end as extraction
"""
EXTRACTED_EVENTS = f"""
    select e.event_id, e.document_id as source_document_id, e.type, e.time, e.participants, e.description, {MENTION}
    from ledger_data.events e where e.extractor_version is not null and {MENTION_STANDS}
    order by e.record_no
"""
# Oldest first, since a reader gets the latest. One that a later row replaces for all its readers is left out.
ENTITIES = f"""
    select e.entity_id, e.name, e.type, e.description, e.identifiers, e.document_id as source_document_id,
        e.scopes as policy_scope, {MENTION}
    from ledger_data.entities e
    where {MENTION_STANDS} and (e.extractor_version is not null or not exists (
        select from ledger_data.entities later
        where later.tenant_id = e.tenant_id and later.entity_id = e.entity_id and later.extractor_version is null
            and (later.entry_no, later.record_no) > (e.entry_no, e.record_no) and later.scopes = e.scopes
            and later.document_id is not distinct from e.document_id
        offset 0
    ))
    order by e.entry_no, e.record_no
"""

# The verdicts that bind claims, whether their own or their statement's. Worked out for a few thousand at a time.
VERDICTS = f"""
    select distinct v.key::bigint as claim_no, v.value ->> 0 as verdict, v.value ->> 1 as reason
    from ledger_data.present() r, (
        select array_agg(claim_no) as claim_nos from ledger_data.reviews where {OWN} group by claim_no / 10000
    ) reviewed, jsonb_each(ledger_data.verdicts(r, ledger_data.fellow_claims(r, reviewed.claim_nos))) v
"""
CLAIM = """
    c.claim_id, c.subject_id, c.predicate, c.object_id, c.value, c.valid_from, c.valid_from_precision, c.valid_to,
    c.valid_to_precision, c.confidence, c.ttl_days, c.description, c.qualifiers, c.scopes as policy_scope,
    c.document_id as source_document_id, c.revision as source_revision, c.span_start, c.span_end, c.extractor_version,
    -- Left out where it is the default, which counts as a date that a writer gave only if the publication's does.
    case when (c.observed_at, c.observed_is_stated) <> (
        select published_at, is_stated from ledger_data.publications
        where tenant_id = c.tenant_id and revision_no = c.revision_no order by published_at, record_no limit 1
    ) then c.observed_at end as observed_at,
    case when c.grounding is not null then (
        select json_strip_nulls(json_build_object(
            'grounding', c.grounding, 'offered_quote', left(c.offered_quote, 100000), 'event_id', c.event_id,
            'is_supported', s.is_supported, 'checker', s.checker
        ))
        from (select) one
        left join ledger_data.support_checks s on s.tenant_id = c.tenant_id and s.claim_no = c.record_no
    ) end as extraction
"""
UNREVIEWED_CLAIMS = f"""
    select {CLAIM} from ledger_data.claims c
    where {CLAIM_STANDS} and (
        c.grounding is not distinct from 'not found'
        or not (select ledger_data.number_set(array_agg(claim_no)) from ({VERDICTS}) v) @> c.record_no
    )
    order by c.record_no
"""
FIRST_CLAIMS = f"""
    select {CLAIM} from ledger_data.claims c
    where {CLAIM_STANDS} and {IS_BACKDATED.format("c", "observed_is_stated", "observed_at")}
    order by c.record_no
"""
REVIEWED_CLAIMS = f"""
    select {CLAIM}, v.verdict as state, v.reason
    from ({VERDICTS}) v, lateral (select * from ledger_data.claims where {OWN} and record_no = v.claim_no offset 0) c
    where {CLAIM_STANDS} and c.grounding is distinct from 'not found'
    order by c.record_no
"""

IS_MENTIONED = f"""exists (
    select from unnest(ledger_data.same_entities(r, array[{{}}])) id
    where exists (select from ledger_data.claims c where c.subject_id = id and {CLAIM_STANDS} offset 0)
        or exists (select from ledger_data.claims c where c.object_id = id and {CLAIM_STANDS} offset 0)
        or exists (select from ledger_data.entities e where e.entity_id = id and {MENTION_STANDS} offset 0)
        or exists (select from ledger_data.events e where e.participants @> array[id] and {MENTION_STANDS} offset 0)
)"""
# The merges in force, in the order that they were made, which builds the same trees. Then the pairs that stay apart.
MERGES = f"""
    select case when m.action = 'merge' then 'merge' else 'keep apart' end as action, m.entity_id, m.other_id, m.reason
    from ledger_data.present() r, ledger_data.merges m
    where m.{OWN} and {IS_MENTIONED.format("m.entity_id")} and case
        when m.action = 'merge' then m.record_no = (
            select record_no from ledger_data.merges
            where tenant_id = m.tenant_id and entity_id = m.entity_id and action <> 'keep apart'
            order by entry_no desc, record_no desc limit 1
        )
        else m.other_id <> all(ledger_data.same_entities(r, array[m.entity_id])) and {IS_MENTIONED.format("m.other_id")}
    end
    order by m.action <> 'merge', m.record_no
"""


def write(snapshot: Snapshot, folder: Path) -> None:
    sees_all = isinstance(snapshot.caller.scopes, AllScopes)
    needs_reviewer: dict[str, None] = {}

    def save(name: str, rows: Iterable[Row], for_reviewers: str | None = None) -> None:
        with (folder / f"{name}.jsonl").open("a", encoding="utf-8", newline="\n") as file:
            for row in rows:
                if for_reviewers or row.get("extraction"):
                    needs_reviewer[for_reviewers or "extractions"] = None
                file.write(spelling.as_json({name: value for name, value in row.items() if value is not None}) + "\n")

    if definition := snapshot.transaction.value(VOCABULARY):
        rules = Vocabulary.of(definition).model_dump_json(exclude_defaults=True)
        (folder / "vocabulary.json").write_text(rules + "\n", encoding="utf-8")
    save("sources", snapshot.rows("sources", SOURCES, sees_all))
    # These rows stand again in documents and claims, and are counted there.
    save("first_documents", snapshot.rows("repeated", FIRST_PUBLICATIONS))
    if snapshot.counts["repeated"]:
        save("first_claims", (row | {"observed_at": None} for row in _claims(snapshot, FIRST_CLAIMS, "repeated")))
    del snapshot.counts["repeated"]
    save("documents", snapshot.rows("publications", PUBLICATIONS.format("true")))
    save("events", (row | {"payload": json.loads(row["payload"])} for row in snapshot.rows("events", EVENTS)))
    save("entities", snapshot.rows("entities", ENTITIES))
    save("extracted_events", snapshot.rows("events", EXTRACTED_EVENTS))
    # A review also binds the claims of its statement that are appended after it. Written last, it binds no others.
    save("claims", _claims(snapshot, UNREVIEWED_CLAIMS))
    save("claims", _claims(snapshot, REVIEWED_CLAIMS), "reviews")
    save("merges", snapshot.rows("merges", MERGES), "merges")
    save("retractions", snapshot.rows("retractions", RETRACTIONS, sees_all), "retractions")

    sizes = {file.name: file.stat().st_size for file in sorted(folder.iterdir())}
    for name in [name for name, size in sizes.items() if not size]:
        (folder / name).unlink()
        del sizes[name]
    manifest = Manifest(
        tenant=snapshot.caller.tenant, exported_at=snapshot.taken_at, sizes=sizes, needs_reviewer=list(needs_reviewer)
    )
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")
    if needs_reviewer:
        snapshot.notes.append(f"It holds {' and '.join(needs_reviewer)}, so load it with --as-reviewer.")


def _claims(snapshot: Snapshot, query: str, counted_as: str = "claims") -> Iterator[Row]:
    for row in snapshot.rows(counted_as, query):
        row |= spelling.window(row)
        del row["valid_from_precision"], row["valid_to_precision"]
        row["source_span"] = {"start": row.pop("span_start"), "end": row.pop("span_end")}
        yield row
