create function ledger_data.rebuild() returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_entity_nos bigint[];
    v_chunk_nos bigint[];
begin
    perform ledger_data.take_lock(v_tenant, name) from unnest(array['project', 'graph', 'embed']) name;
    perform ledger_data.drop_views(v_tenant);
    perform ledger_data.sync_audiences(v_tenant, p_backfill => false);
    perform ledger_data.enqueue_projection(v_tenant, null);
    v_entity_nos := array(
        select record_no from ledger_data.entities where tenant_id = v_tenant order by 1
    );
    perform ledger_data.enqueue_names(v_tenant, v_entity_nos);
    v_chunk_nos := array(
        select chunk_no from ledger_data.chunks where tenant_id = v_tenant order by 1
    );
    perform ledger_data.enqueue(v_tenant, 'index', v_chunk_nos, p_size => 500);
end
$$;
