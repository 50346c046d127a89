-- The ids whose claims may read differently because of these merges and unmerges. That is both clusters, unless a merge
-- only added ids to an entity: then it is those ids, so that each merge into a hub does not revisit all the hub's claims.
create or replace function ledger_data.ids_changed_by(r ledger_data.reading, p_merge_nos bigint[]) returns text[]
language plpgsql stable as $$
declare
    v_both text[];
    v_added text[];
begin
    with merged as materialized (
        select m.record_no, m.entity_id, m.other_id, m.scopes, case when m.action = 'merge' then (
            -- Null unless all who see the merge see the same cluster.
            select case when count(*) filter (where scopes = m.scopes) = 2 and bool_and(scopes <@ m.scopes)
                and count(distinct canonical_id) filter (where scopes = m.scopes) = 1
                then min(canonical_id) filter (where scopes = m.scopes) end
            from ledger_data.cluster_members where tenant_id = r.tenant_id and entity_id = any(array[m.entity_id, m.other_id])
        ) end as root
        from ledger_data.merges m where m.tenant_id = r.tenant_id and m.record_no = any(p_merge_nos)
    ), grown as materialized (
        select root, scopes, array(
            select entity_id from ledger_data.cluster_members c
            where c.tenant_id = r.tenant_id and c.canonical_id = g.root and c.scopes = g.scopes and c.merge_no >= g.since
                and c.entity_id <> g.root
        ) as added
        from (select root, scopes, min(record_no) as since from merged where root is not null group by 1, 2) g
    )
    select array(select unnest(array[entity_id, other_id]) from merged where root is null) || array(
            -- An entity with no record of its own may take its name and type from an added id.
            select root from grown
            where exists (select from ledger_data.entities where tenant_id = r.tenant_id and entity_id = any(added) offset 0)
                and root is distinct from (select entity_id from ledger_data.entity_record(r, grown.scopes, root))
                -- And a verdict on an added id's claim may now bind one of the entity's.
                or exists (
                    select from (
                        select record_no from ledger_data.claims where tenant_id = r.tenant_id and subject_id = any(added)
                        union all
                        select record_no from ledger_data.claims where tenant_id = r.tenant_id and object_id = any(added)
                    ) c
                    where exists (select from ledger_data.reviews where tenant_id = r.tenant_id and claim_no = c.record_no offset 0)
                    offset 0
                )
        ),
        array(select unnest(added) from grown)
    into v_both, v_added;
    return ledger_data.same_entities(r, v_both) || v_added;
end
$$;
