-- Scores the p_net best claims by keywords, as many by vector, and those that the walk reached. `p_walked` holds
-- each one's part from the walk, and `p_allowed`, unless null, the only claims to look at.
create or replace function ledger_data.claim_relevance(
    r ledger_data.reading, p_terms text[], p_model text, p_query halfvec, p_walked jsonb, p_allowed bigint[], p_net bigint
) returns table (claim_no bigint, relevance float8)
language plpgsql stable as $$
#variable_conflict use_column
declare
    s ledger_data.term_statistics := ledger_data.weigh_terms(r, 'claim', p_terms);
    v_whole_query float8 := (select sum(rarity) from unnest(s.rarities) rarity);
    v_best bigint[] := ledger_data.best_by_keywords(r, 'claim', s, p_allowed, p_net)
        || ledger_data.best_by_vector(r, 'claim', p_model, p_query, p_allowed, p_net);
    v_stale bigint[] := ledger_data.stale_vectors(
        r, p_model, v_best || array(select key::bigint from jsonb_object_keys(p_walked) key)
    );
begin
    return query
    with candidates as (
        select unnest(v_best) as claim_no
        union
        select key::bigint from jsonb_object_keys(p_walked) key
        where p_allowed is null or key::bigint in (select unnest(p_allowed))
    )
    select c.claim_no, round(1e6 * (0.55 * greatest(0, coalesce(signals.similarity, case
        -- A claim that has fallen since known_at has lost its vector. The other signals stand in for it.
        when r.known_at is not null and not exists (
            select from ledger_data.latest_decision(r.tenant_id, c.claim_no, null) where state in ('accepted', 'outdated')
        ) then least(signals.keywords + signals.walk, 1)
    end)) + 0.25 * signals.keywords + 0.1 * signals.walk)) / 1e6
    from candidates c, lateral (
        select (
            select nullif(ledger_data.similarity(v.embedding, p_query), 'NaN') from ledger_data.fact_vectors v
            where v.tenant_id = r.tenant_id and v.model = p_model and v.claim_no = c.claim_no and c.claim_no <> all(v_stale)
        ) as similarity,
            coalesce((select sum(score) from ledger_data.term_scores(r.tenant_id, s, c.claim_no)) / v_whole_query, 0)
                as keywords,
            coalesce((p_walked -> c.claim_no::text)::float8, 0) as walk
        offset 0
    ) signals
    order by 2 desc, 1
    limit p_net;
end
$$;
