-- The standing names nearest to a query. The net widens, so that withdrawn names and other types crowd out no others.
create or replace function ledger_data.names_by_meaning(
    r ledger_data.reading, p_model text, p_query halfvec, p_type text, p_allowed bigint[], p_pool integer
) returns bigint[]
language plpgsql stable as $$
declare
    c_widening constant integer := 4;
    v_net bigint := p_pool;
    v_nearest bigint[];
    v_found bigint[];
begin
    loop
        v_nearest := ledger_data.nearest(r, 'name', p_model, p_query, p_allowed, v_net);
        v_found := array(
            select n.name_no from unnest(v_nearest) with ordinality n (name_no, place),
                lateral (select type from ledger_data.entity_names where tenant_id = r.tenant_id and name_no = n.name_no offset 0) t,
                ledger_data.standing_name(r.tenant_id, n.name_no)
            where p_type is null or t.type = p_type
            order by place limit p_pool
        );
        -- A pool is at least twice what the caller asked for, so half of one is not worth a wider net.
        exit when cardinality(v_nearest) < v_net or 2 * cardinality(v_found) >= p_pool;
        v_net := v_net * c_widening;
    end loop;
    return v_found;
end
$$;
