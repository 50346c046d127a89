-- Judging and describing become jobs only where a model is configured, so without one no queue grows.
create or replace function ledger_data.tenants_with_model_work(p_queue text) returns setof text
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
    return query
    select tenant_id from ledger_data.merge_proposals where p_queue = 'judge' and state = 'new'
    union
    select tenant_id from ledger_data.undescribed where p_queue = 'describe';
end
$$;
call ledger_data.expose('ledger_data.tenants_with_model_work', '{ledger_worker}');
