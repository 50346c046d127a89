-- A worker takes this before it reads the clusters that it will merge.
create or replace function ledger_data.lock_merges() returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    perform ledger_data.take_lock(ledger_data.writing_tenant(), 'decide');
end
$$;
call ledger_data.expose('ledger_data.lock_merges', '{ledger_worker}');
