-- In every tenant, since nothing says whose they were.
create or replace function ledger_data.drop_retired_indexes() returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp set client_min_messages = warning as $$
declare
    v_table text;
begin
    for v_table in
        select 'ledger_data.' || relname from pg_class
        where relnamespace = 'ledger_data'::regnamespace and relname ~ '^vector_index_\d+$'
        except
        select ledger_data.vector_index_table(index_no) from ledger_data.vector_indexes
        order by 1
    loop
        execute format('drop table if exists %s', v_table);
    end loop;
end
$$;
call ledger_data.expose('ledger_data.drop_retired_indexes', '{ledger_worker}');
