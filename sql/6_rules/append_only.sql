-- A ledger table is one with a salt. Its rows can only be erased; the log and the seals never change at all.
-- `enable always` keeps the guards on under session_replication_role = replica.
do $$
declare
    t record;
begin
    for t in
        select c.oid::regclass as name, c.relname not in ('log', 'seals') as is_erasable
        from pg_class c
        where c.relnamespace = 'ledger_data'::regnamespace and c.relkind = 'r'
            and (c.relname in ('log', 'seals') or exists (select from pg_attribute where attrelid = c.oid and attname = 'salt'))
    loop
        execute format(
            'create trigger append_only before update or truncate %s on %s execute function ledger_data.refuse_change()',
            case when not t.is_erasable then 'or delete' end, t.name
        );
        execute format('alter table %s enable always trigger append_only', t.name);
        if t.is_erasable then
            execute format(
                'create trigger only_erasure before delete on %s for each row '
                'execute function ledger_data.allow_only_erasure()', t.name
            );
            execute format('alter table %s enable always trigger only_erasure', t.name);
        end if;
    end loop;
end
$$;
