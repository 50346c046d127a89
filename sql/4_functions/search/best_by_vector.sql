-- The items nearest to a query by cosine, nearest first. `p_allowed`, unless null, holds the only ones to look at.
-- Only a shortlist, of those whose signs agree best with the query's, is compared in full. If many of the nearest turn up
-- late in it, the signs say little for this embedder or query, and the list grows: at worst to an exact scan.
create or replace function ledger_data.best_by_vector(
    r ledger_data.reading, p_kind text, p_model text, p_query halfvec, p_allowed bigint[], p_limit bigint
) returns bigint[]
language plpgsql stable as $$
declare
    c_item_bits constant bigint := (1::bigint << 48) - 1;
    v_signs varbit := ledger_data.signs(p_query);
    v_sample bigint := greatest(p_limit, 30);  -- enough to tell where the nearest turn up
    v_depth bigint;
    v_shortlist bigint[];
    v_nearest bigint[];
begin
    if p_query is null then
        return '{}';
    end if;
    select greatest(10 * v_sample, 3 * sqrt(sum(items))) into v_depth from ledger_data.vector_signs
    where tenant_id = r.tenant_id and model = p_model and kind = p_kind and scopes <@ r.scopes;
    loop
        v_shortlist := array(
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
        v_nearest := array(
            select item_no from ledger_data.stored_vectors(r.tenant_id, p_model, p_kind)
            where item_no = any(v_shortlist)
            order by coalesce(nullif(ledger_data.similarity(embedding, p_query), 'NaN'), 0) desc, item_no
            limit v_sample
        );
        exit when cardinality(v_shortlist) < v_depth or v_sample / 4 >= (
            select count(*) from (select unnest(v_nearest) except select unnest(v_shortlist[:v_depth / 2])) late
        );
        v_depth := v_depth * 5;
    end loop;
    return v_nearest[:p_limit];
end
$$;
