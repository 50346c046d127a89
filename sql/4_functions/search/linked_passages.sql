-- One hop from the best passages: to those filed under p_keys, and along the facts of p_seed_nos. Each comes once,
-- with its links: [the seed's number, or null for a key; the key, or the entity's name; how many documents share it].
create function ledger_data.linked_passages(
    p_keys text[], p_seed_nos bigint[], p_terms text[], p_model text, p_query real[], p_valid_at timestamptz,
    p_known_at timestamptz, p_min_weight float8
) returns table (passage ledger_data.passage_match, links json)
language plpgsql security definer as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    v_query ledger_data.passage_vectors.embedding%type := p_query;
    v_rarities jsonb;
    v_mean_length float8;
begin
    select * into v_rarities, v_mean_length from ledger_data.term_rarities(r, 'passage', p_terms);
    return query
    select m, linked.links
    from (
        select l.chunk_no, json_agg(json_build_array(l.seed_no, l.name, l.documents)) as links from (
            select * from ledger_data.fact_links(r, p_seed_nos)
            union all
            select null, wanted, f.* from unnest(p_keys) wanted, ledger_data.filed_under(r, wanted) f
        ) l
        group by 1
    ) linked, ledger_data.match_passage(r, linked.chunk_no, v_rarities, v_mean_length, p_model, v_query) m;
end
$$;
