-- Readers may select from the ledger tables, the seals, the chunks and the merge proposals, and from nothing else.
-- Tenant and scopes share one policy, since several would be ORed together. Nobody writes to a table directly.
do $$
declare
    t record;
begin
    for t in
        select c.oid::regclass as name, c.relname,
            exists (select from pg_attribute where attrelid = c.oid and attname = 'salt') as is_ledger
        from pg_class c
        where c.relnamespace = 'ledger_data'::regnamespace and c.relkind = 'r'
    loop
        execute format('alter table %s enable row level security', t.name);
        if t.is_ledger or t.relname in ('seals', 'chunks', 'merge_proposals') then
            execute format(
                'create policy visible on %s for select using (tenant_id = (select ledger.tenant()) %s)',
                t.name, case when t.relname <> 'seals' then 'and scopes <@ (select ledger.scopes())' end
            );
            execute format('grant select on %s to ledger_analyst, ledger_service, ledger_worker', t.name);
        end if;
    end loop;
end
$$;
