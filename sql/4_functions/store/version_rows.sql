create or replace function ledger_data.version_rows(r ledger_data.reading, p_sides ledger_data.whole_side[])
returns setof ledger_data.version_row
language plpgsql stable as $$
begin
    return query
    select r.tenant_id, r.scopes,
        case when cardinality(v.claim_nos) = 1 then v.claim_nos[1] else (select min(n) from unnest(v.claim_nos) n) end,
        v.version_id, f.fact_id, f.subject_id, f.predicate, f.object_id, v.status, s.is_denial, v.confidence, v.valid_from,
        v.valid_to, v.ended_at, v.start_at, v.last_seen, first.known_at, v.ttl_days, (v.claims[1]).known.value,
        f.subject_name, f.object_name, f.unit, v.scopes, v.claim_ids, case when v.stands then v.claim_nos end,
        case when v.valid_from is not null then (select at from ledger_data.finished_at(v.claims)) end
    from unnest(p_sides) s, lateral (select (s.fact).*) f, ledger_data.versions_of(s.claims, s.status) v,
        ledger_data.first_known(r.tenant_id, v.entry_nos) first;
end
$$;
