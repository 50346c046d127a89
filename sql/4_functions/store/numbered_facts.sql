-- A reading's stored facts, each with the number of its foremost claim. They are right only where `is_served` says so.
create or replace function ledger_data.numbered_facts(r ledger_data.reading) returns table (claim_no bigint, fact ledger_data.fact)
language sql stable as $$
    select f.claim_no, (
        f.tenant_id, f.fact_id, f.subject_id, f.predicate, f.object_id, f.value, f.valid_from, f.valid_to,
        case when f.fading is null then f.score else ledger_data.faded(f.fading, r.valid_at, false) end,
        f.support, f.claim_ids, f.qualifiers, f.last_seen, f.expires_at,
        case when f.fading is null then f.belief else ledger_data.faded(f.fading, r.valid_at, true) end,
        f.is_contested, f.unit, f.value #>> '{}', ledger_data.as_number(f.value), f.subject_name, f.object_name
    )::ledger_data.fact
    from ledger_data.stored_facts f cross join ledger_data.in_view(r, f.claim_no, f.scopes)
    where f.tenant_id = r.tenant_id
$$;
