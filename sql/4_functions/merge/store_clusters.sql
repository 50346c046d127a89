-- Works cluster_members out again for these ids, and all that they were ever linked with. Needs the `decide` lock.
create or replace function ledger_data.store_clusters(p_tenant text, p_entity_ids text[]) returns void
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.whole_reading(p_tenant);
    v_linked text[];
    v_merge_no bigint;
    v_standing jsonb;
    v_roots jsonb := (select jsonb_object_agg(entity_id, canonical_id) from ledger_data.replay_merges(r, r.scopes, p_entity_ids));
    v_members ledger_data.cluster_members[];
    v_new ledger_data.cluster_members[];
    v_has_lost boolean;
begin
    select p_entity_ids || array_agg(entity_id) || array_agg(other_id), max(merge_no),
        jsonb_agg(jsonb_build_object('entity_id', entity_id, 'scopes', scopes)) filter (where stands)
    into v_linked, v_merge_no, v_standing
    from ledger_data.merge_history(r, r.scopes, p_entity_ids);
    v_members := array(
        select (p_tenant, m.entity_id, m.canonical_id, seen.scopes, v_merge_no)::ledger_data.cluster_members
        from (
            select view::text[] as scopes, array_agg(id) as ids, jsonb_object_agg(root, true) as roots
            from (
                select v_roots ->> entity_id as root, array_agg(distinct scopes::text) as sets,
                    jsonb_agg(distinct entity_id) as ids
                from jsonb_to_recordset(v_standing) m (entity_id text, scopes text[]) group by 1
            ) cluster, unnest(ledger_data.scope_unions(cluster.sets)) view, jsonb_array_elements_text(cluster.ids) id
            group by view
        ) seen, ledger_data.replay_merges(r, seen.scopes, seen.ids) m
        -- A merge that was undone may lead the replay on to another cluster.
        where seen.roots ? (v_roots ->> m.entity_id)
    );
    -- While a cluster only grows, its old rows keep their merge_no, and so go on serving earlier readings.
    select coalesce(bool_or(is_old and not is_wanted), false),
        array_agg((p_tenant, entity_id, canonical_id, scopes, v_merge_no)::ledger_data.cluster_members) filter (where not is_old)
    into v_has_lost, v_new
    from (
        select entity_id, canonical_id, scopes, bool_or(is_old) as is_old, bool_or(not is_old) as is_wanted
        from (
            select entity_id, canonical_id, scopes, true from ledger_data.cluster_members
            where tenant_id = p_tenant and entity_id = any(v_linked)
            union all
            select entity_id, canonical_id, scopes, false from unnest(v_members)
        ) both_kinds (entity_id, canonical_id, scopes, is_old)
        group by 1, 2, 3
    ) compared;
    if v_has_lost then
        delete from ledger_data.cluster_members where tenant_id = p_tenant and entity_id = any(v_linked);
        v_new := v_members;
    end if;
    insert into ledger_data.cluster_members select * from unnest(v_new);
end
$$;
