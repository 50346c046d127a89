-- One hop from the best passages: to those filed under p_keys, and along the facts of p_seed_nos. Each comes once,
-- with its links: [the seed's number, or null for a key; the key, or the entity's name; how many documents share it].
create function ledger_data.linked_passages(
    p_keys text[], p_seed_nos bigint[], p_terms text[], p_model text, p_query halfvec, p_valid_at timestamptz,
    p_known_at timestamptz, p_min_weight float8
) returns table (passage ledger_data.passage_match, links json)
language plpgsql security definer as $$
declare
    c_most_linked constant integer := 60;  -- those that share the rarest names
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    s ledger_data.term_statistics := ledger_data.weigh_terms(r, 'passage', p_terms);
begin
    return query
    select m, linked.links
    from (
        select l.chunk_no, json_agg(json_build_array(l.seed_no, l.name, l.documents)) as links from (
            select * from ledger_data.fact_links(r, p_seed_nos)
            union all
            select null, f.* from ledger_data.filed_under(r, p_keys) f
        ) l
        group by 1
        order by min(l.documents), count(*) desc, 1
        offset 0
    ) linked, ledger_data.match_passage(r, linked.chunk_no, s, p_model, p_query) m
    limit c_most_linked;
end
$$;
