-- A worker takes this before it reads the clusters that it will merge.
create function ledger_data.lock_merges() returns void
language plpgsql security definer as $$
begin
    perform ledger_data.take_lock(ledger_data.writing_tenant(), 'decide');
end
$$;
