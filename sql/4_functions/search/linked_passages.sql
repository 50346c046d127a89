-- One hop from the best passages: to those filed under p_keys, and along the facts of p_seed_nos. Each comes once,
-- with its links: [the seed's number, or null for a key; the key, or the entity's name; how many documents share it].
create or replace function ledger_data.linked_passages(
    p_keys text[], p_seed_nos bigint[], p_terms text[], p_model text, p_query halfvec, p_valid_at timestamptz,
    p_known_at timestamptz, p_min_weight float8
) returns table (passage ledger_data.passage_match, links json)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    c_most_documents constant integer := 60;  -- of those that may be shown, the ones that share the rarest names
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    s ledger_data.term_statistics := ledger_data.weigh_terms(r, 'passage', p_terms);
begin
    return query
    select unnest(shown.passages), unnest(shown.links)
    from (
        select shown.* from (
            select array_agg(chunk_no) as chunk_nos, array_agg(linked.links) as links
            from (
                select l.chunk_no, json_agg(json_build_array(l.seed_no, l.name, l.documents)) as links,
                    min(l.documents) as rarest, count(*) as ways
                from (
                    select * from ledger_data.fact_links(r, p_seed_nos)
                    union all
                    select null, f.* from ledger_data.filed_under(r, p_keys) f
                ) l
                group by 1
            ) linked
            group by (select document_id from ledger_data.chunks c where c.tenant_id = r.tenant_id and c.chunk_no = linked.chunk_no)
            order by min(rarest), max(ways) desc, min(chunk_no)
            offset 0
        ) document, lateral (
            select array_agg(m::ledger_data.passage_match) as passages, array_agg(p.links) as links
            from unnest(document.chunk_nos, document.links) p (chunk_no, links),
                ledger_data.match_passage(r, p.chunk_no, s, p_model, p_query) m
        ) shown
        where shown.passages is not null
        limit c_most_documents
    ) shown;
end
$$;
call ledger_data.expose('ledger_data.linked_passages', '{ledger_analyst, ledger_service, ledger_worker}');
