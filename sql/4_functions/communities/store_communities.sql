-- Writes the communities that changed, of which new ones have negative numbers, and removes those that are gone.
-- False, with nothing written, if an erasure, a rebuild or another run came in between.
create or replace function ledger_data.store_communities(
    p_audience_no bigint, p_generation bigint, p_changed jsonb, p_gone bigint[]
) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_numbers jsonb := (
        select jsonb_object_agg(community_no, case when community_no < 0 then nextval('ledger_data.numbers') else community_no end)
        from jsonb_to_recordset(p_changed) c (community_no bigint)
    );
    v_touched bigint[] := p_gone || array(select value::bigint from jsonb_each(v_numbers));
    v_generation bigint := nextval('ledger_data.numbers');
    v_entity_ids text[];
    a ledger_data.audiences;
begin
    perform ledger_data.take_lock(v_tenant, 'graph');
    update ledger_data.community_progress set generation = v_generation
    where tenant_id = v_tenant and audience_no = p_audience_no and generation = p_generation;
    if not found then
        return false;
    end if;
    with gone as (
        delete from ledger_data.community_members
        where tenant_id = v_tenant and audience_no = p_audience_no and community_no = any(v_touched)
        returning entity_id
    )
    select array_agg(entity_id) into v_entity_ids from gone;
    delete from ledger_data.communities
    where tenant_id = v_tenant and audience_no = p_audience_no and community_no = any(p_gone);

    insert into ledger_data.communities
    select v_tenant, p_audience_no, (v_numbers -> community_no::text)::bigint,
        coalesce((v_numbers -> parent_no::text)::bigint, parent_no), level, is_leaf, cardinality(entity_ids), rank, shape
    from jsonb_to_recordset(p_changed)
        c (community_no bigint, parent_no bigint, level integer, is_leaf boolean, rank integer, shape text, entity_ids text[])
    on conflict (tenant_id, audience_no, community_no) do update set (parent_no, level, is_leaf, size, rank, shape)
        = (excluded.parent_no, excluded.level, excluded.is_leaf, excluded.size, excluded.rank, excluded.shape);
    with added as (
        insert into ledger_data.community_members
        select v_tenant, p_audience_no, (v_numbers -> community_no::text)::bigint, unnest(entity_ids)
        from jsonb_to_recordset(p_changed) c (community_no bigint, entity_ids text[])
        returning entity_id
    )
    select v_entity_ids || array_agg(entity_id) into v_entity_ids from added;

    select * into a from ledger_data.audiences where tenant_id = v_tenant and audience_no = p_audience_no;
    if ledger_data.graph_state(a.graph_name) = 'ready' then
        perform ledger_data.project_communities(a, v_touched, v_entity_ids);
    end if;
    return true;
end
$$;
call ledger_data.expose('ledger_data.store_communities', '{ledger_worker}');
