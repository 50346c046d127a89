-- Makes new merges or unmerges count for readers at once, and has the workers bring states and views into line.
create or replace function ledger_data.note_merges(e ledger_data.entry, p_merge_nos bigint[]) returns void
language plpgsql as $$
declare
    v_last_no bigint := (select max(n) from unnest(p_merge_nos) n);
begin
    insert into ledger_data.merge_marks values (e.tenant_id, v_last_no, e.entry_no);
    perform ledger_data.enqueue(e.tenant_id, 'validate', p_merge_nos);
    perform ledger_data.enqueue_names(e.tenant_id, p_merge_nos);
end
$$;
