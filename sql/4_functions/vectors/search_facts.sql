-- The current facts nearest to a query. The scan is exact, and the rules have the last word, so a stale vector
-- cannot bring back a withdrawn fact. The net widens until enough facts pass.
create function ledger_data.search_facts(
    p_model text, p_query real[], p_limit integer, p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8
) returns table (fact ledger_data.fact, similarity float8)
language plpgsql security definer as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    v_query ledger_data.fact_vectors.embedding%type := p_query;
    v_models text[] := array(select model from ledger_data.embedders where tenant_id = r.tenant_id);
    v_net bigint := p_limit * 2;
    v_similarities jsonb;
    v_claim_nos bigint[];
    v_facts ledger_data.fact[];
    v_scores float8[];
begin
    if v_models <> '{}' and p_model <> all(v_models) then
        raise sqlstate 'LG002' using message = format(
            'The facts are embedded with %s, not with %s. Search with that model, or run the workers with this one.',
            array_to_string(v_models, ' and '), p_model
        );
    end if;
    loop
        select jsonb_object_agg(claim_no, score), array_agg(claim_no) into v_similarities, v_claim_nos
        from (
            select claim_no, coalesce(nullif(ledger_data.similarity(embedding, v_query), 'NaN'), 0) as score
            from ledger_data.fact_vectors
            where tenant_id = r.tenant_id and model = p_model and scopes <@ r.scopes
            order by 2 desc, sentence limit v_net
        ) nearest;
        select array_agg(found.fact), array_agg(found.score) into v_facts, v_scores
        from (
            select v.fact, s.score
            from (select ledger_data.fellow_claims(r, v_claim_nos) as claim_nos offset 0) fellows,
                ledger_data.judged_values(r, fellows.claim_nos) v,
                lateral (select max((v_similarities -> (c.known).claim_no::text)::float8) as score from unnest(v.claims) c) s
            where v.status = 'current' and s.score is not null
            order by s.score desc, (v.fact).fact_id
            limit p_limit
        ) found;
        exit when cardinality(v_facts) = p_limit or coalesce(cardinality(v_claim_nos), 0) < v_net;
        v_net := v_net * 8;
    end loop;
    return query select unnest(v_facts), unnest(v_scores);
end
$$;
