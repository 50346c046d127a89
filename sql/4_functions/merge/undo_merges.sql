-- Each unmerge has the scopes of its merge. Only a reviewer's keeps the two apart. Needs the `decide` lock.
create or replace function ledger_data.undo_merges(e ledger_data.entry, p_merge_nos bigint[], p_reason text, p_decided_by text)
returns void
language plpgsql as $$
declare
    v_merges ledger_data.merges[] := array(
        select row(m.*)::ledger_data.merges from ledger_data.merges m
        where tenant_id = e.tenant_id and record_no = any(p_merge_nos) order by record_no
    );
    v_unmerge_nos bigint[];
    v_ids text[] := array(select distinct unnest(array[entity_id, other_id]) from unnest(v_merges));
begin
    if v_merges = '{}' then
        return;
    end if;
    with written as (
        insert into ledger_data.merges
        select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), 'unmerge', entity_id, other_id, p_reason,
            p_decided_by
        from unnest(v_merges)
        returning record_no
    )
    select array_agg(record_no) into v_unmerge_nos from written;
    perform ledger_data.note_merges(e, v_unmerge_nos);
    perform ledger_data.store_clusters(e.tenant_id, v_ids);
end
$$;
