-- One worker at a time cuts a tenant's chunks, since each revision's are cut to match the one before.
create or replace function ledger_data.lock_chunks() returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    perform ledger_data.take_lock(ledger_data.writing_tenant(), 'chunk');
end
$$;
call ledger_data.expose('ledger_data.lock_chunks', '{ledger_worker}');
