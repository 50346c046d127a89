-- Analyses the tables that have grown tenfold or, if small, twofold, or that have no statistics. A load outruns autovacuum,
-- and a plan made for a table of a few rows cannot tell one tenant-leading index from another.
create or replace function ledger_data.analyse_grown_tables() returns void
language plpgsql set default_statistics_target = 5 as $$
declare
    v_table regclass;
begin
    for v_table in
        select oid from pg_class
        where relnamespace = 'ledger_data'::regnamespace and relkind = 'r'
            and (pg_relation_size(oid) / current_setting('block_size')::integer
                    > case when relpages < 10 then 2 else 10 end * relpages
                -- An analysis during a load finds pages, but no committed rows, and reports the table as empty.
                or relpages > 4 and reltuples < relpages
                -- A vacuum or a restore records a table's size, and nothing about its columns.
                or reltuples > 0 and not exists (
                    select from pg_stats where schemaname = 'ledger_data' and tablename = relname offset 0
                ))
    loop
        execute format('analyze (skip_locked) %s', v_table);
    end loop;
end
$$;
