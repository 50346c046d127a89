-- Release 0.1.0 filed keywords and names with the first version of each, and kept no note of it.
insert into ledger_data.part_versions
select tenant_id, part, 1 from (select distinct tenant_id from ledger_data.locks) tenants, unnest(array['keywords', 'names']) part;

insert into ledger_data.merge_marks
select tenant_id, max(record_no), entry_no from ledger_data.merges where action <> 'keep apart' group by tenant_id, entry_no;

-- Release 0.1.0 indexed each vertex's id with an agtype constant, and printing that definition loads AGE.
-- There may be thousands of graphs, so their indexes are replaced after the commit, one at a time.
insert into ledger.schema_backlog (kind, name, statements)
select 'indexes', 'of the graphs', array[$step$
do $$
declare
    v_old record;
begin
    for v_old in
        select schemaname, tablename, indexname from pg_indexes
        where schemaname ~ '^ledger_graph_\d+$' and indexname = '_key_' || tablename
    loop
        begin
            -- At once, since waiting for a stronger lock later could deadlock with a worker.
            execute format('lock table %I.%I', v_old.schemaname, v_old.tablename);
            execute format('drop index %I.%I', v_old.schemaname, v_old.indexname);
            perform ledger_data.index_id_property(v_old.schemaname, v_old.tablename);
        exception when undefined_table or invalid_schema_name or undefined_object then
            null;  -- A worker has dropped or remade the graph meanwhile.
        end;
        commit;
    end loop;
end
$$
$step$]
where exists (select from pg_indexes where schemaname ~ '^ledger_graph_\d+$' and indexname = '_key_' || tablename);
call ledger_data.enqueue_refill('rules');
call ledger_data.enqueue_refill('contexts');
call ledger_data.enqueue_refill('vectors');
