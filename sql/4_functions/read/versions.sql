create or replace function ledger_data.versions(r ledger_data.reading, p_claim_nos bigint[], p_all boolean default false)
returns setof ledger_data.fact_version
language sql stable as $$
    select r.tenant_id, v.version_id, (j.fact).fact_id, j.subject_id, j.predicate, (j.fact).object_id, (j.fact).value,
        v.valid_from, v.valid_to, v.ended_at, v.scopes, v.status, v.confidence, v.ttl_days, v.start_at, v.last_seen,
        (select min(known_at) from ledger_data.seals where tenant_id = r.tenant_id and entry_no = any(v.entry_nos)),
        v.claim_ids
    from ledger_data.judged_values(r, p_claim_nos, p_all) j, ledger_data.versions_of(j.claims, j.status) v
$$;
