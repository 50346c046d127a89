-- Fills an index as far as this item, unless it has been retired.
create or replace function ledger_data.fill_vector_index(p_index_no bigint, p_item_no bigint) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    i ledger_data.vector_indexes;
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    select * into i from ledger_data.vector_indexes where tenant_id = v_tenant and index_no = p_index_no and filled_to < p_item_no;
    if found then
        perform ledger_data.copy_to_index(
            v_tenant, i.model, i.kind, i.index_no, ledger_data.items_of_set(v_tenant, i.model, i.kind, i.scopes, i.filled_to, p_item_no)
        );
        update ledger_data.vector_indexes set filled_to = p_item_no where tenant_id = v_tenant and index_no = p_index_no;
    end if;
end
$$;
call ledger_data.expose('ledger_data.fill_vector_index', '{ledger_worker}');
