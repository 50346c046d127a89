-- Scores the p_net best claims by keywords, as many by vector, and those that the walk reached. `p_walked` holds
-- each one's part from the walk, and `p_allowed`, unless null, the only claims to look at.
create function ledger_data.claim_relevance(
    r ledger_data.reading, p_terms text[], p_model text, p_query vector, p_walked jsonb, p_allowed bigint[], p_net bigint
) returns table (claim_no bigint, relevance float8)
language plpgsql stable as $$
#variable_conflict use_column
declare
    v_rarities jsonb;
    v_mean_length float8;
    v_whole_query float8;
begin
    select * into v_rarities, v_mean_length from ledger_data.term_rarities(r, 'claim', p_terms);
    v_whole_query := (select sum(value::float8) from jsonb_each(v_rarities));
    return query
    with candidates (claim_no) as (
        (
            select item_no from ledger_data.keyword_scores(r, 'claim', v_rarities, v_mean_length)
            where p_allowed is null or item_no in (select unnest(p_allowed))
            limit p_net
        ) union (
            select claim_no from ledger_data.fact_vectors
            where p_query is not null and tenant_id = r.tenant_id and model = p_model and scopes <@ r.scopes
                and (p_allowed is null or claim_no in (select unnest(p_allowed)))
            order by coalesce(nullif(ledger_data.similarity(embedding, p_query), 'NaN'), 0) desc, sentence
            limit p_net
        ) union (
            select key::bigint from jsonb_object_keys(p_walked) key
            where p_allowed is null or key::bigint in (select unnest(p_allowed))
        )
    )
    select c.claim_no, round(1e6 * (0.55 * greatest(0, coalesce(s.similarity, case
        -- A claim that has fallen since known_at has lost its vector. The other signals stand in for it.
        when r.known_at is not null and not exists (
            select from ledger_data.latest_decision(r.tenant_id, c.claim_no, null) where state in ('accepted', 'outdated')
        ) then least(s.keywords + s.walk, 1)
    end)) + 0.25 * s.keywords + 0.1 * s.walk)) / 1e6
    from candidates c, lateral (
        select (
            select nullif(ledger_data.similarity(v.embedding, p_query), 'NaN') from ledger_data.fact_vectors v
            where v.tenant_id = r.tenant_id and v.model = p_model and v.claim_no = c.claim_no
        ) as similarity, coalesce((
            select sum(ledger_data.bm25(t.value::float8, (i.terms -> t.key)::float8, i.length, v_mean_length))
            from ledger_data.search_items i, jsonb_each(v_rarities) t
            where i.tenant_id = r.tenant_id and i.item_no = c.claim_no
        ) / v_whole_query, 0) as keywords, coalesce((p_walked -> c.claim_no::text)::float8, 0) as walk
        offset 0
    ) s
    order by 2 desc, 1
    limit p_net;
end
$$;
