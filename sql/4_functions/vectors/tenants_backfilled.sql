-- The tenants in which a model has just caught up with all that was there before it.
create or replace function ledger_data.tenants_backfilled(p_model text) returns setof text
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
    return query
    select e.tenant_id from ledger_data.embedders e
    where e.model = p_model and not e.is_whole and not exists (
        select from ledger_data.jobs j
        where j.tenant_id = e.tenant_id and j.job_no < e.backfill_no and ledger_data.embeds_with(j.queue, p_model)
    );
end
$$;
call ledger_data.expose('ledger_data.tenants_backfilled', '{ledger_worker}');
