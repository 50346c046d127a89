-- The current facts that best match a query. p_entities and p_passages hold a share from 0 to 1 for each entity that
-- the query names and each passage that it found. The rules have the last word, so a stale index cannot bring back a
-- withdrawn fact. The net widens until enough facts pass.
create or replace function ledger_data.search_facts(
    p_terms text[], p_model text, p_query halfvec, p_entities jsonb, p_passages jsonb, p_predicate text, p_limit integer,
    p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8
) returns table (
    fact ledger_data.fact, relevance float8, subject_name text, subject_type text, object_name text, object_type text
)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    v_allowed bigint[] := case when p_predicate is not null then ledger_data.claims_about(r, null, p_predicate) end;
    v_net bigint := p_limit * 3;
    v_walked jsonb;
    v_relevance jsonb;
    v_count bigint;
    v_pads boolean := false;
    v_facts ledger_data.fact[];
    v_scores float8[];
begin
    select jsonb_object_agg(claim_no, share) into v_walked from (
        select claim_no, sum(share) as share from (
            select k.claim_no, e.value::numeric as share from jsonb_each(p_entities) e, ledger_data.claims_touching(r, e.key, 100) k
            union all
            select k.claim_no, p.value::numeric from jsonb_each(p_passages) p, ledger_data.claims_in(r, p.key::bigint) k
        ) reached
        group by 1
    ) summed;
    loop
        if v_pads then
            -- What matches has run out, so facts that do not match fill the list.
            select coalesce(jsonb_object_agg(record_no, 0), '{}') || coalesce(v_relevance, '{}'), count(*)
            into v_relevance, v_count
            from (
                select record_no from ledger_data.claims
                where tenant_id = r.tenant_id and scopes <@ r.scopes
                    and (v_allowed is null or record_no in (select unnest(v_allowed)))
                order by record_no limit v_net
            ) rest;
        else
            select jsonb_object_agg(claim_no, relevance), count(*) into v_relevance, v_count
            from ledger_data.claim_relevance(r, p_terms, p_model, p_query, v_walked, v_allowed, v_net);
        end if;
        select array_agg(b.fact), array_agg(b.relevance) into v_facts, v_scores
        from ledger_data.best_facts(r, v_relevance, p_limit) b;
        exit when cardinality(v_facts) = p_limit or v_pads and v_count < v_net;
        if v_count < v_net then
            v_pads := true;
        else
            v_net := v_net * 8;
        end if;
    end loop;
    return query
    select f.fact, f.score, coalesce(s.name, (f.fact).subject_id), s.type, coalesce(o.name, (f.fact).object_id), o.type
    from (select unnest(v_facts) as fact, unnest(v_scores) as score) f
    left join ledger_data.entity_record(r, r.scopes, (f.fact).subject_id) s on true
    left join ledger_data.entity_record(r, r.scopes, (f.fact).object_id) o on true
    order by f.score desc, (f.fact).fact_id;
end
$$;
call ledger_data.expose('ledger_data.search_facts', '{ledger_analyst, ledger_service, ledger_worker}');
