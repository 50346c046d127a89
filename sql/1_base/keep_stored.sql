-- Lets readers select their rows of a table of stored answers. Those are scanned by the million, so a reader from whom
-- nothing is hidden is spared the test of each row's scopes.
create or replace procedure ledger_data.keep_stored(p_table regclass)
language plpgsql as $$
begin
    -- With no key, Citus needs the replica identity to move a shard.
    execute format('alter table %s replica identity full, enable row level security', p_table);
    execute format('drop policy if exists visible on %s', p_table);
    execute format(
        'create policy visible on %s for select using (tenant_id = (select ledger.tenant()) '
        'and ((select ledger_data.sees_everything()) or scopes <@ (select ledger.scopes())))', p_table
    );
    execute format('grant select on %s to ledger_analyst, ledger_service, ledger_worker', p_table);
end
$$;
