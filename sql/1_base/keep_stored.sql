-- Lets readers select their rows of a table of stored answers. Those are scanned by the million, so a reader from whom
-- nothing is hidden is spared the test of each row's scopes.
create or replace procedure ledger_data.keep_stored(p_table regclass)
language plpgsql as $$
begin
    call ledger_data.show_to_readers(p_table);
    -- With no key, Citus needs the replica identity to move a shard.
    execute format('alter table %s replica identity full, enable row level security', p_table);
    -- As in `within`, this form keeps the planner from counting twice a test that the view makes too.
    execute format(
        'alter policy visible on %s using (nullif(tenant_id = (select ledger.tenant()) '
        'and ((select ledger_data.sees_everything()) or scopes <@ (select ledger.scopes())), false) is not null)', p_table
    );
end
$$;
