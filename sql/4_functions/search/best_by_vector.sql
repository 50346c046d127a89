-- The items nearest to a query by cosine, nearest first. `p_allowed`, unless null, holds the only ones to look at.
-- Among many, only those whose signs agree best with the query's are compared in full.
create function ledger_data.best_by_vector(
    r ledger_data.reading, p_kind text, p_model text, p_query halfvec, p_allowed bigint[], p_limit bigint
) returns bigint[]
language plpgsql stable as $$
declare
    c_item_bits constant bigint := (1::bigint << 48) - 1;
    v_signs varbit := ledger_data.signs(p_query);
    v_items bigint;
    v_depth bigint;
    v_close bigint[];
begin
    if p_query is null then
        return '{}';
    end if;
    select sum(items) into v_items from ledger_data.vector_signs
    where tenant_id = r.tenant_id and model = p_model and kind = p_kind and scopes <@ r.scopes;
    v_depth := greatest(10 * p_limit, 3 * sqrt(v_items));
    v_close := array(
        -- Distance and item are packed into one number, which sorts several times faster than a row.
        select packed & c_item_bits from (
            select (ledger_data.unlike_signs(signs, v_signs)::bigint << 48) | item_no as packed
            from (
                select unnest(item_nos) as item_no, unnest(signs) as signs from ledger_data.vector_signs
                where tenant_id = r.tenant_id and model = p_model and kind = p_kind and scopes <@ r.scopes
            ) listed
            where p_allowed is null or item_no in (select unnest(p_allowed))
            order by 1
            limit v_depth
        ) closest
    );
    return array(
        select item_no from ledger_data.stored_vectors(r.tenant_id, p_model, p_kind)
        where item_no = any(v_close)
        order by coalesce(nullif(ledger_data.similarity(embedding, p_query), 'NaN'), 0) desc, item_no
        limit p_limit
    );
end
$$;
