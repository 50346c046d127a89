-- Starts the indexes of one kind afresh, from whatever vectors are stored.
create or replace function ledger_data.reindex_vectors(p_tenant text, p_kind text) returns void
language plpgsql as $$
declare
    v_model text;
    v_item_nos bigint[];
begin
    perform ledger_data.take_lock(p_tenant, 'embed');
    perform ledger_data.retire_vector_indexes(p_tenant, p_kind => p_kind);
    for v_model in select model from ledger_data.embedders where tenant_id = p_tenant loop
        v_item_nos := array(select item_no from ledger_data.stored_vectors(p_tenant, v_model, p_kind));
        perform ledger_data.index_new_vectors(p_tenant, v_model, p_kind, v_item_nos);
    end loop;
end
$$;
