-- Names that are in the index, in the form of names_to_index. It takes the `embed` lock, so nothing is erased before
-- refile_names.
create or replace function ledger_data.names_to_refile(p_name_nos bigint[])
returns table (record_no bigint, name text, type text, is_extracted boolean, identifiers jsonb)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    return query
    select n.name_no, n.name, n.type, n.is_extracted, (
        select coalesce(jsonb_agg(distinct e.identifiers), '[]') from ledger_data.entities e
        where e.tenant_id = v_tenant and e.entity_id = n.entity_id and e.identifiers is not null
            and (e.name, e.type, e.scopes) is not distinct from (n.name, n.type, n.scopes)
    )
    from ledger_data.entity_names n where n.tenant_id = v_tenant and n.name_no = any(p_name_nos);
end
$$;
call ledger_data.expose('ledger_data.names_to_refile', '{ledger_worker}');
