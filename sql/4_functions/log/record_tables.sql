-- The ledger tables, each before those that it refers to, so that rows can be deleted in this order.
create or replace function ledger_data.record_tables() returns regclass[]
language sql stable as $$
    with recursive reached (oid, depth) as (
        select oid, 0 from pg_class
        where relnamespace = 'ledger_data'::regnamespace and relname <> 'record'
            and oid in (select tgrelid from pg_trigger where tgname = 'only_erasure')
        union
        select k.confrelid, depth + 1 from reached join pg_constraint k on k.conrelid = reached.oid and k.contype = 'f'
    )
    select array(select oid::regclass from reached group by oid order by max(depth), oid)
$$;
