-- Keeps an audience for the caller's scopes from now on.
create or replace function ledger_data.declare_audience() returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_scopes text[] := ledger_data.scope_set(ledger.scopes());
    v_audience_no bigint;
    v_entity_ids text[];
begin
    perform ledger_data.take_lock(v_tenant, 'graph');
    perform ledger_data.sync_audiences(v_tenant);
    update ledger_data.audiences set is_declared = true where tenant_id = v_tenant and scopes = v_scopes;
    if not found then
        insert into ledger_data.audiences (tenant_id, scopes, is_declared) values (v_tenant, v_scopes, true)
        returning audience_no into v_audience_no;
        perform ledger_data.sync_audiences(v_tenant, p_backfill => false);
        perform ledger_data.enqueue_projection(v_tenant, v_audience_no);
        perform ledger_data.take_lock(v_tenant, 'embed');
        v_entity_ids := array(
            select entity_id from ledger_data.entity_names where tenant_id = v_tenant and is_extracted
        );
        perform ledger_data.mark_undescribed(v_tenant, v_entity_ids);
    end if;
end
$$;
call ledger_data.expose('ledger_data.declare_audience', '{ledger_worker}');
