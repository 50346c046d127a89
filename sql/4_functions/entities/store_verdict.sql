create or replace function ledger_data.store_verdict(p_entity_id text, p_other_id text, p_verdict text, p_scopes text[])
returns void
language plpgsql security definer set lock_timeout = 0 set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    insert into ledger_data.merge_verdicts
    select v_tenant, least(p_entity_id, p_other_id), greatest(p_entity_id, p_other_id), p_verdict, p_scopes
    where ledger_data.is_on_record(v_tenant, p_entity_id) and ledger_data.is_on_record(v_tenant, p_other_id);
end
$$;
call ledger_data.expose('ledger_data.store_verdict', '{ledger_worker}');
