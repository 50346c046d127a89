-- Lets readers select their tenant's rows of a table and, if it has scopes, only those within theirs.
-- Tenant and scopes share one policy, since several would be ORed together. Nobody writes to a table directly.
-- The test of scopes is that of `within`, which says why it has this form.
create or replace procedure ledger_data.show_to_readers(p_table regclass)
language plpgsql as $$
begin
    execute format('drop policy if exists visible on %s', p_table);
    execute format(
        'create policy visible on %s for select using (tenant_id = (select ledger.tenant()) %s)', p_table,
        (select 'and nullif(scopes <@ (select ledger.scopes()), false) is not null' from pg_attribute
            where attrelid = p_table and attname = 'scopes')
    );
    -- A query's tenant is unknown to the planner, which would expect an average one. For a large tenant among small ones, it
    -- would then join by reading a table again and again. This makes it expect the largest.
    execute format('alter table %s alter column tenant_id set (n_distinct = 1)', p_table);
    execute format('grant select on %s to ledger_analyst, ledger_service, ledger_worker', p_table);
end
$$;
