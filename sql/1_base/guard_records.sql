-- Makes a table a ledger table: readers see the rows within their scopes, and only an erasure removes one.
create or replace procedure ledger_data.guard_records(p_table regclass)
language plpgsql as $$
begin
    execute format('alter table %s enable row level security', p_table);
    call ledger_data.show_to_readers(p_table);
    call ledger_data.keep_append_only(p_table, p_is_erasable => true);
end
$$;
