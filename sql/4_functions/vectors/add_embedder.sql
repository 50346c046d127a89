-- Keeps vectors of this model from now on, and queues the events' claims, names and chunks that are there already.
create or replace function ledger_data.add_embedder(p_model text) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_claim_nos bigint[];
    v_chunk_nos bigint[];
    v_backfill_no bigint;
begin
    perform ledger_data.take_lock(v_tenant, 'project');
    insert into ledger_data.embedders values (v_tenant, p_model) on conflict do nothing;
    if found then
        v_claim_nos := array(
            select record_no from ledger_data.claims where tenant_id = v_tenant and event_id = document_id order by 1
        );
        perform ledger_data.enqueue_embedding(v_tenant, p_model, v_claim_nos);
        perform ledger_data.enqueue_name_vectors(v_tenant, p_model);
        perform ledger_data.take_lock(v_tenant, 'index');
        v_chunk_nos := array(
            select chunk_no from ledger_data.chunks where tenant_id = v_tenant order by 1
        );
        perform ledger_data.enqueue(v_tenant, 'embed_passages:' || p_model, v_chunk_nos, p_size => 64);
        v_backfill_no := nextval('ledger_data.numbers');
        update ledger_data.embedders set backfill_no = v_backfill_no where tenant_id = v_tenant and model = p_model;
    end if;
end
$$;
call ledger_data.expose('ledger_data.add_embedder', '{ledger_worker}');
