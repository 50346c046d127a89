-- The best p_pool passages by keywords, as many by vector, and those whose titles are in p_titles. The net widens until
-- enough of them may be shown, so nothing else can crowd a passage out.
create or replace function ledger_data.search_passages(
    p_terms text[], p_titles text[], p_model text, p_query halfvec, p_pool integer, p_valid_at timestamptz,
    p_known_at timestamptz, p_min_weight float8
) returns table (passage ledger_data.passage_match, title text, documents bigint, rarity float8)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    s ledger_data.term_statistics := ledger_data.weigh_terms(r, 'passage', p_terms);
    v_by_keywords boolean;
    v_net bigint;
    v_best bigint[];
    v_shown bigint[];
    v_found bigint[] := '{}';
begin
    foreach v_by_keywords in array array[true, false] loop
        v_net := p_pool * 5 / 4;
        loop
            v_best := case when v_by_keywords then ledger_data.best_by_keywords(r, 'passage', s, null, v_net)
                else ledger_data.best_by_vector(r, 'passage', p_model, p_query, null, v_net) end;
            v_shown := array(select c.chunk_no from unnest(v_best) best, ledger_data.visible_passage(r, best) c limit p_pool);
            exit when cardinality(v_shown) = p_pool or cardinality(v_best) < v_net;
            v_net := v_net * 8;
        end loop;
        v_found := array(select distinct unnest(v_found || v_shown));
    end loop;
    if cardinality(v_found) < p_pool then
        v_found := v_found || array(
            select c.chunk_no from (
                select chunk_no from ledger_data.chunks where tenant_id = r.tenant_id order by chunk_no offset 0
            ) rest, ledger_data.visible_passage(r, rest.chunk_no) c
            limit p_pool
        );
    end if;
    return query
    select m::ledger_data.passage_match, found.title, found.documents, (
        select sum(s.rarities[array_position(s.terms, word)]) from string_to_table(substr(found.title, 2), ' ') word
    )
    from (
        select distinct unnest(v_found) as chunk_no, null as title, null::bigint as documents
        union all
        select f.chunk_no, f.key, f.documents from ledger_data.filed_under(r, p_titles) f
    ) found, ledger_data.match_passage(r, found.chunk_no, s, p_model, p_query) m;
end
$$;
call ledger_data.expose('ledger_data.search_passages', '{ledger_analyst, ledger_service, ledger_worker}');
