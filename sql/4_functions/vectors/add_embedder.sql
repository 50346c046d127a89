-- Keeps vectors of this model from now on, and queues the claims, names and chunks that are there already.
create function ledger_data.add_embedder(p_model text) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    perform ledger_data.take_lock(v_tenant, 'project');
    insert into ledger_data.embedders values (v_tenant, p_model) on conflict do nothing;
    if found then
        perform ledger_data.enqueue_embedding(v_tenant, p_model, array(
            select record_no from ledger_data.claims where tenant_id = v_tenant order by 1
        ));
        perform ledger_data.enqueue_name_vectors(v_tenant, p_model);
        perform ledger_data.take_lock(v_tenant, 'index');
        perform ledger_data.enqueue(v_tenant, 'embed_passages:' || p_model, array(
            select chunk_no from ledger_data.chunks where tenant_id = v_tenant order by 1
        ), p_size => 64);
        update ledger_data.embedders set backfill_no = nextval('ledger_data.numbers')
        where tenant_id = v_tenant and model = p_model;
    end if;
end
$$;
