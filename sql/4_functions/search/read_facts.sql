-- The current facts that these claims are about. `evidence` has a citation for each live claim, as an array of its columns.
create or replace function ledger_data.read_facts(p_claim_nos bigint[], p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8)
returns table (
    fact_id text, subject_id text, predicate text, object_id text, value jsonb, valid_from timestamptz, valid_to timestamptz,
    score float8, support float8, claim_ids text[], qualifiers jsonb, last_seen timestamptz, expires_at timestamptz, belief float8,
    is_contested boolean, unit text, subject_name text, object_name text, valid_from_precision text, valid_to_precision text,
    evidence json
)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    v_facts ledger_data.fact[] := array(select c.fact from ledger_data.facts_of_claims(r, p_claim_nos, ledger_data.is_served(r)) c);
    v_cited jsonb := (
        select jsonb_object_agg(claim_id, jsonb_build_array(claim_id, document_id, revision, span_start, span_end, page, quote))
        from ledger_data.citations(array(select unnest(claim_ids) from unnest(v_facts)))
    );
begin
    return query
    select fact_id, subject_id, predicate, object_id, value, valid_from, valid_to, score, support, claim_ids, qualifiers, last_seen,
        expires_at, belief, is_contested, unit, subject_name, object_name, stated.from_precision, stated.to_precision,
        array_to_json(array(select v_cited -> id from unnest(claim_ids) id where v_cited ? id))
    from unnest(v_facts) f, lateral (
        select max(valid_from_precision) filter (where valid_from = f.valid_from and valid_from_precision in ('year', 'month')),
            max(valid_to_precision) filter (where valid_to = f.valid_to and valid_to_precision in ('year', 'month'))
        from ledger_data.claims
        where tenant_id = r.tenant_id and claim_id = any(f.claim_ids) and num_nonnulls(f.valid_from, f.valid_to) > 0
    ) stated (from_precision, to_precision);
end
$$;
call ledger_data.expose('ledger_data.read_facts', '{ledger_analyst, ledger_service, ledger_worker}');
