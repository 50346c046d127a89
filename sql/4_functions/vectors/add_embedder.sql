-- Keeps vectors of this model from now on, and queues the claims that are there already.
create function ledger_data.add_embedder(p_model text) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    perform ledger_data.take_lock(v_tenant, 'project');
    insert into ledger_data.embedders values (v_tenant, p_model) on conflict do nothing;
    if found then
        perform ledger_data.enqueue(v_tenant, 'embed:' || p_model, array(
            select record_no from ledger_data.claims where tenant_id = v_tenant order by 1
        ), p_size => 256);
        perform ledger_data.enqueue_name_vectors(v_tenant, p_model);
    end if;
end
$$;
