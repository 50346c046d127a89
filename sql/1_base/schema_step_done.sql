-- Takes a step off the backlog, and records what it left for `ledger doctor`.
create or replace procedure ledger_data.schema_step_done(p_step integer)
language plpgsql as $$
declare
    v_done ledger.schema_backlog;
begin
    delete from ledger.schema_backlog where step = p_step returning * into v_done;
    delete from ledger.schema_digests where (kind, name) = (v_done.kind, v_done.name);
    insert into ledger.schema_digests
    select * from ledger_data.schema_objects() where (kind, name) = (v_done.kind, v_done.name);
end
$$;
