-- A claim that was erased during the model call is left out.
create or replace function ledger_data.store_event_vectors(p_model text, p_claim_nos bigint[], p_embeddings halfvec[]) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_rows ledger_data.event_vectors[];
    v_stored bigint[];
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    if not exists (select from ledger_data.embedders where tenant_id = v_tenant and model = p_model) then
        return;
    end if;
    select array_agg((v_tenant, p_model, g.claim_no, c.scopes, g.embedding)::ledger_data.event_vectors) into v_rows
    from unnest(p_claim_nos, p_embeddings) g (claim_no, embedding),
        lateral (select scopes from ledger_data.claims where tenant_id = v_tenant and record_no = g.claim_no offset 0) c;
    with stored as (
        insert into ledger_data.event_vectors select * from unnest(v_rows) on conflict do nothing returning claim_no
    )
    select array_agg(claim_no) into v_stored from stored;
    perform ledger_data.index_new_vectors(v_tenant, p_model, 'claim', v_stored);
end
$$;
call ledger_data.expose('ledger_data.store_event_vectors', '{ledger_worker}');
