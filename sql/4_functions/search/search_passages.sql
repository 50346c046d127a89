-- The best p_pool passages by keywords, as many by vector, and those whose titles are in p_titles. Each limit comes
-- after the check of what may be shown, so nothing else can crowd a passage out.
create function ledger_data.search_passages(
    p_terms text[], p_titles text[], p_model text, p_query real[], p_pool integer, p_valid_at timestamptz,
    p_known_at timestamptz, p_min_weight float8
) returns table (passage ledger_data.passage_match, title text, documents bigint, rarity float8)
language plpgsql security definer as $$
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    v_query ledger_data.passage_vectors.embedding%type := p_query;
    v_rarities jsonb;
    v_mean_length float8;
    v_found bigint[];
begin
    select * into v_rarities, v_mean_length from ledger_data.term_rarities(r, 'passage', p_terms);
    v_found := array(
        (
            select c.chunk_no from ledger_data.keyword_scores(r, 'passage', v_rarities, v_mean_length) s,
                ledger_data.visible_passage(r, s.item_no) c
            limit p_pool
        ) union (
            select c.chunk_no from (
                select chunk_no from ledger_data.passage_vectors
                where v_query is not null and tenant_id = r.tenant_id and model = p_model and scopes <@ r.scopes
                order by coalesce(nullif(ledger_data.similarity(embedding, v_query), 'NaN'), 0) desc, chunk_no offset 0
            ) nearest, ledger_data.visible_passage(r, nearest.chunk_no) c
            limit p_pool
        )
    );
    if cardinality(v_found) < p_pool then
        v_found := v_found || array(
            select c.chunk_no from (
                select chunk_no from ledger_data.chunks where tenant_id = r.tenant_id order by chunk_no offset 0
            ) rest, ledger_data.visible_passage(r, rest.chunk_no) c
            limit p_pool
        );
    end if;
    return query
    select m, found.title, found.documents, (
        select sum((v_rarities -> word)::float8) from string_to_table(substr(found.title, 2), ' ') word
    )
    from (
        select distinct unnest(v_found) as chunk_no, null as title, null::bigint as documents
        union all
        select f.chunk_no, wanted, f.documents from unnest(p_titles) wanted, ledger_data.filed_under(r, wanted) f
    ) found, ledger_data.match_passage(r, found.chunk_no, v_rarities, v_mean_length, p_model, v_query) m;
end
$$;
