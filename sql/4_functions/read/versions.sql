-- With p_by_term, a FactVersion that went away and came back has a row for each of its terms.
create or replace function ledger_data.versions(
    r ledger_data.reading, p_claim_nos bigint[], p_all boolean default false, p_by_term boolean default false
) returns setof ledger_data.fact_version
language sql stable as $$
    select r.tenant_id, v.version_id, (j.fact).fact_id, j.subject_id, j.predicate, (j.fact).object_id, (j.fact).value,
        v.valid_from, v.valid_to, t.ended_at, v.scopes, t.status, t.confidence, v.ttl_days, t.start_at, t.last_seen,
        g.known_at, t.claim_ids, (j.fact).unit, j.is_denial
    from ledger_data.judged_values(r, p_claim_nos, p_all) j, ledger_data.versions_of(j.claims, j.status) v,
        lateral (
            select p_by_term and not v.terms @> range_merge(v.terms) as has_gaps,
                (select min(known_at) from ledger_data.seals where tenant_id = r.tenant_id and entry_no = any(v.entry_nos))
                    as known_at
            offset 0
        ) g,
        lateral (
            select v.start_at, v.ended_at, v.status, v.confidence, v.last_seen, v.claim_ids where g.has_gaps is not true
            union all
            select * from ledger_data.terms_of(v.claims, v.status, r.valid_at) where g.has_gaps
        ) t
$$;
