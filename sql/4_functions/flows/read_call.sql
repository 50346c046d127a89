-- No row if the call was lost, or nobody waits for it any more.
create or replace function ledger_data.read_call(p_job_no bigint) returns table (request json, seconds_left float8)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select c.request, date_part('epoch', c.expires_at - clock_timestamp()) from ledger_data.calls c
    where c.tenant_id = v_tenant and c.job_no = p_job_no and c.expires_at > clock_timestamp();
end
$$;
call ledger_data.expose('ledger_data.read_call', '{ledger_worker}');
