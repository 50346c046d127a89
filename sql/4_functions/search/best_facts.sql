-- The current facts that these claims lead to, best first. `p_relevance` holds a score for each claim's number.
create or replace function ledger_data.best_facts(r ledger_data.reading, p_relevance jsonb, p_limit integer)
returns table (fact ledger_data.fact, relevance float8)
language plpgsql stable as $$
declare
    v_claim_nos bigint[] := array(select key::bigint from jsonb_object_keys(p_relevance) key);
    v_fellows bigint[] := ledger_data.fellow_claims(r, v_claim_nos);
    v_any ledger_data.reading := r;
    v_by_value jsonb;
begin
    -- The claim that carries a value's vector may be too light or too late for the reading, while another counts.
    v_any.min_weight := 0;
    v_any.known_at := null;
    select jsonb_object_agg(value, best) into v_by_value from (
        select (k.subject_id, k.predicate, k.value_key)::text as value, max((p_relevance -> k.claim_no::text)::float8) as best
        from ledger_data.known_claims(v_any, v_claim_nos) k group by 1
    ) scored;
    return query
    select v.fact, s.score
    from ledger_data.judged_values(r, v_fellows) v,
        lateral (select (v_by_value -> (v.subject_id, v.predicate, v.value_key)::text)::float8 as score) s
    where v.status = 'current' and s.score is not null
    order by s.score desc, (v.fact).fact_id
    limit p_limit;
end
$$;
