-- About the nearest items that an index holds. Null if it cannot give that many: it is still nearly empty, erased items
-- crowd it until the next vacuum, or it was dropped after the caller's snapshot was taken.
create or replace function ledger_data.nearest_in_index(p_index_no bigint, p_query halfvec, p_limit bigint) returns bigint[]
language plpgsql stable as $$
declare
    c_narrowest constant integer := 400;  -- Half as wide missed one in ten among 44,000 passages that are much alike.
    c_widest constant integer := 1000;  -- pgvector's limit
    v_callers_width text := current_setting('hnsw.ef_search', true);
    v_found bigint[];
begin
    if p_limit > c_widest then
        return null;
    end if;
    perform set_config('hnsw.ef_search', least(greatest(2 * p_limit, c_narrowest), c_widest)::text, true);
    execute format(
        'select array(select item_no from %s order by ledger_data.distance(embedding, $1) limit $2)',
        ledger_data.vector_index_table(p_index_no)
    ) into v_found using p_query, p_limit;
    perform set_config('hnsw.ef_search', v_callers_width, true);
    return case when cardinality(v_found) = p_limit then v_found end;
exception when undefined_table then
    return null;
end
$$;
