create or replace function ledger_data.fact_rows(r ledger_data.reading, p_sides ledger_data.whole_side[])
returns setof ledger_data.fact_row
language sql stable as $$
    select r.tenant_id, r.scopes, s.claim_no, f.fact_id, f.subject_id, f.predicate, f.object_id, s.fading, f.score, f.belief,
        f.is_contested, f.value, f.subject_name, f.object_name, f.support, f.valid_from, f.valid_to, f.last_seen,
        f.expires_at, f.unit, f.claim_ids, f.qualifiers
    from unnest(p_sides) s, lateral (select (s.fact).*) f
    where s.status = 'current'
$$;
