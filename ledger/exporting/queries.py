"""What stands in a tenant, for every format. Row-level security hides other tenants and scopes.

What was withdrawn is left out, with all that came from it.
"""

OWN = "tenant_id = (select ledger.tenant())"
# Worked out once for a query, and then spares each row its lookups in most tenants.
NONE_WITHDRAWN = f"(select not exists (select from ledger_data.withdrawals where {OWN}))"


def stands(table: str, extractor_version: str = "null") -> str:
    """The condition that a row of this alias is the tenant's, and that its origin is not withdrawn."""
    return f"""{table}.{OWN} and ({NONE_WITHDRAWN} or not exists (
        select from ledger_data.origin_withdrawal({table}.tenant_id, {table}.document_id, {extractor_version}) offset 0
    ))"""


MENTION_STANDS = stands("e", "e.extractor_version")  # of an entity's record or an event
CLAIM_STANDS = f"""{stands("c", "c.extractor_version")} and ({NONE_WITHDRAWN} or not exists (
    select from ledger_data.withdrawal(c.tenant_id, 'claim', c.claim_id) offset 0
))"""

# The details of a revision v, as ledger.documents would show them if it were current.
DETAILS = """
    left join lateral (
        select title, uri, metadata from ledger_data.document_details t
        where t.tenant_id = v.tenant_id and t.document_id = v.document_id
        order by t.revision = v.revision desc, t.record_no desc limit 1
    ) t on true
"""

CLAIMS_WITH_QUOTES = f"""
    select c.claim_id, coalesce(d.state, 'candidate') as state, d.reason, c.subject_id, c.predicate, c.object_id,
        c.value, c.valid_from, c.valid_from_precision, c.valid_to, c.valid_to_precision, c.confidence, c.observed_at,
        c.ttl_days, c.description, c.qualifiers, c.scopes, c.source_id, c.document_id, c.revision, c.span_start,
        c.span_end, ledger_data.quote(c.tenant_id, c.revision_no, c.span_start, c.span_end) as quote,
        c.extractor_version, c.event_id, c.recorded_at
    from ledger_data.claims c left join ledger_data.latest_decision(c.tenant_id, c.record_no, null) d on true
    where {CLAIM_STANDS}
    order by c.record_no
"""

# At the snapshot's own time, so that two queries agree on what has expired.
# Not `ledger.facts_at`, which on Citus reads through the owner's connection, and so in another snapshot.
FACTS = """(
    select f.* from ledger_data.reading_for(ledger.tenant(), ledger.scopes(), now()) r,
        ledger_data.current_facts(r, ledger_data.claims_about(r, null, null)) f
)"""


def named(entity_id: str, alias: str) -> str:
    """A join that gives an entity's record. The query must have the caller's reading as r."""
    return f"""left join lateral (
        select * from ledger_data.entity_record(r, r.scopes, {entity_id}) where {entity_id} is not null offset 0
    ) {alias} on true"""


# Those that the present facts are about.
ENTITIES = f"""
    select n.entity_id, coalesce(e.name, n.entity_id) as name, e.type, e.description
    from ledger_data.present() r
    cross join (select distinct unnest(array_remove(array[subject_id, object_id], null)) from {FACTS}) n (entity_id)
    {named("n.entity_id", "e")}
    order by n.entity_id collate "C"
"""
