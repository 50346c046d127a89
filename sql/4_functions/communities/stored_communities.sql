-- What a run starts from, in one snapshot. No row if the audience is gone.
create or replace function ledger_data.stored_communities(p_audience_no bigint)
returns table (change_no bigint, generation bigint, communities json, relations json)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    with members as materialized (
        select jsonb_object_agg(community_no, entity_ids) as by_community from (
            select community_no, array_agg(entity_id) as entity_ids from ledger_data.community_members
            where tenant_id = v_tenant and audience_no = p_audience_no group by 1
        ) m
    )
    select p.change_no, p.generation,
        (
            select coalesce(json_agg(c order by c.community_no), '[]') from (
                select c.community_no, c.parent_no, c.level, c.is_leaf, c.rank, c.shape,
                    coalesce((select by_community from members) -> c.community_no::text, '[]') as entity_ids
                from ledger_data.communities c where c.tenant_id = v_tenant and c.audience_no = p_audience_no
            ) c
        ),
        (
            select coalesce(json_agg(json_build_array(f.fact_no, f.subject_id, f.object_id, array(
                select (select document_id from ledger_data.claims where tenant_id = v_tenant and claim_id = id)
                from unnest(f.claim_ids) id
            ))), '[]')
            from ledger_data.graph_facts f
            where f.tenant_id = v_tenant and f.audience_no = p_audience_no and f.object_id <> f.subject_id
        )
    from ledger_data.community_progress p where p.tenant_id = v_tenant and p.audience_no = p_audience_no;
end
$$;
call ledger_data.expose('ledger_data.stored_communities', '{ledger_worker}');
