-- Joins two clusters for those who hold p_scopes. Needs the `decide` lock.
create or replace function ledger_data.record_merge(
    e ledger_data.entry, p_scopes text[], p_entity_id text, p_other_id text, p_reason text, p_decided_by text
) returns void
language plpgsql as $$
declare
    v_ids text[] := array[p_entity_id, p_other_id];
    v_merge_no bigint;
    v_loser text;
    v_winner text;
    v_scopes text[] := ledger_data.scope_set(p_scopes);
    v_unstored text[];
begin
    -- The workers read with the scopes that are in use.
    if not p_scopes <@ ledger_data.all_scopes(e.tenant_id) then
        perform ledger_data.note_scope_set(e, v_scopes);
    end if;
    -- An id that has merges but no row is one that was unmerged, or whose rows are still to be filled in.
    v_unstored := array(
        select id from unnest(v_ids) id
        where not exists (select from ledger_data.cluster_members where tenant_id = e.tenant_id and entity_id = id offset 0)
    );
    perform ledger_data.store_clusters(e.tenant_id, v_unstored);
    insert into ledger_data.merges
    values (e.*, v_scopes, default, default, 'merge', p_entity_id, p_other_id, p_reason, p_decided_by)
    returning record_no into v_merge_no;
    perform ledger_data.note_merges(e, array[v_merge_no]);

    if exists (
        select from ledger_data.cluster_members where tenant_id = e.tenant_id and entity_id = any(v_ids)
        group by entity_id having not bool_or(scopes = v_scopes) or not bool_and(scopes <@ v_scopes)
    ) then
        perform ledger_data.store_clusters(e.tenant_id, v_ids);
        return;
    end if;
    -- Only those who see all of both clusters see this merge, so it is the last step of their replay.
    insert into ledger_data.cluster_members select e.tenant_id, id, id, v_scopes, v_merge_no from unnest(v_ids) id
    on conflict do nothing;
    select min(canonical_id) filter (where entity_id = p_entity_id), min(canonical_id) filter (where entity_id = p_other_id)
    into v_loser, v_winner
    from ledger_data.cluster_members where tenant_id = e.tenant_id and entity_id = any(v_ids) and scopes = v_scopes;
    update ledger_data.cluster_members set canonical_id = v_winner, merge_no = v_merge_no
    where tenant_id = e.tenant_id and canonical_id = v_loser and scopes = v_scopes and v_loser <> v_winner;
end
$$;
