-- One worker at a time cuts a tenant's chunks, since each revision's are cut to match the one before.
create function ledger_data.lock_chunks() returns void
language plpgsql security definer as $$
begin
    perform ledger_data.take_lock(ledger_data.writing_tenant(), 'chunk');
end
$$;
