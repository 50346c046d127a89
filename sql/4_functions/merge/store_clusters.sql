-- Works cluster_members out again for these ids, and all that they were ever linked with. Needs the `decide` lock.
create or replace function ledger_data.store_clusters(p_tenant text, p_entity_ids text[]) returns void
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.whole_reading(p_tenant);
    v_linked text[];
    v_merge_no bigint;
    v_standing jsonb;
    v_members ledger_data.cluster_members[];
begin
    select array_agg(entity_id) || array_agg(other_id), max(merge_no),
        jsonb_agg(jsonb_build_object('entity_id', entity_id, 'scopes', scopes)) filter (where stands)
    into v_linked, v_merge_no, v_standing
    from ledger_data.merge_history(r, r.scopes, p_entity_ids);
    with replayed as materialized (
        select * from ledger_data.replay_merges(r, r.scopes, p_entity_ids)
    ), needs as (
        select canonical_id, array_agg(distinct scope) filter (where scope is not null) as scopes
        from replayed join jsonb_to_recordset(v_standing) m (entity_id text, scopes text[]) using (entity_id)
        left join unnest(m.scopes) scope on true
        group by 1
    )
    select array_agg((p_tenant, entity_id, canonical_id, ledger_data.scope_set(scopes), v_merge_no)::ledger_data.cluster_members)
    into v_members from replayed join needs using (canonical_id);
    delete from ledger_data.cluster_members where tenant_id = p_tenant and entity_id = any(p_entity_ids || v_linked);
    insert into ledger_data.cluster_members select * from unnest(v_members);
end
$$;
