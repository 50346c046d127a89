-- The items nearest to a query by cosine, nearest first. `p_allowed`, unless null, holds the only ones to look at.
-- Fewer than p_limit means that there are no more.
create or replace function ledger_data.nearest(
    r ledger_data.reading, p_kind text, p_model text, p_query halfvec, p_allowed bigint[], p_limit bigint
) returns bigint[]
language plpgsql stable as $$
declare
    v_candidates bigint[] := p_allowed;
    v_first_key bigint := -9223372036854775808;
    v_indexed bigint[];
    i record;
begin
    if p_query is null or p_limit = 0 then
        return '{}';
    end if;
    if p_allowed is null then
        -- The small sets lie between the large ones in the order of their keys, so one scan covers any number of them.
        for i in
            select index_no, filled_to, scopes, hash_array_extended(scopes, 0) as set_key from ledger_data.vector_indexes
            where tenant_id = r.tenant_id and kind = p_kind and model = p_model order by set_key
        loop
            v_candidates := v_candidates || ledger_data.nearest_in_sets(r, p_kind, p_model, p_query, p_limit, v_first_key, i.set_key - 1, 0);
            v_first_key := i.set_key + 1;
            continue when not i.scopes <@ r.scopes;
            v_indexed := ledger_data.nearest_in_index(i.index_no, p_query, p_limit);
            v_candidates := v_candidates || v_indexed || ledger_data.nearest_in_sets(
                r, p_kind, p_model, p_query, p_limit, i.set_key, i.set_key, case when v_indexed is null then 0 else i.filled_to end
            );
        end loop;
        if not found then
            return ledger_data.nearest_in_sets(r, p_kind, p_model, p_query, p_limit, v_first_key, 9223372036854775807, 0);
        end if;
        v_candidates := v_candidates || ledger_data.nearest_in_sets(r, p_kind, p_model, p_query, p_limit, v_first_key, 9223372036854775807, 0);
    end if;
    return array(
        select item_no from ledger_data.stored_vectors(r.tenant_id, p_model, p_kind)
        where item_no = any(v_candidates) and scopes <@ r.scopes
        order by ledger_data.distance(embedding, p_query), item_no limit p_limit
    );
end
$$;
