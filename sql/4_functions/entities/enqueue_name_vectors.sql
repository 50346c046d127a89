-- Queues the names that are there already for a new model.
create or replace function ledger_data.enqueue_name_vectors(p_tenant text, p_model text) returns void
language plpgsql as $$
declare
    v_name_nos bigint[];
begin
    -- A name that is being stored now does not see the model yet.
    perform ledger_data.take_lock(p_tenant, 'embed');
    v_name_nos := array(
        select name_no from ledger_data.entity_names where tenant_id = p_tenant order by 1
    );
    perform ledger_data.enqueue(p_tenant, 'embed_names:' || p_model, v_name_nos, p_size => 256);
end
$$;
