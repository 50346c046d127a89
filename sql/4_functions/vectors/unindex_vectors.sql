-- Takes items out of the indexes. Whatever deletes a stored vector calls this afterwards, or retires its index.
create or replace function ledger_data.unindex_vectors(p_tenant text, p_kind text, p_item_nos bigint[]) returns void
language plpgsql as $$
declare
    v_index_no bigint;
begin
    for v_index_no in
        select index_no from ledger_data.vector_indexes where tenant_id = p_tenant and kind = p_kind and p_item_nos <> '{}'
    loop
        execute format('delete from %s where item_no = any($1)', ledger_data.vector_index_table(v_index_no)) using p_item_nos;
    end loop;
end
$$;
