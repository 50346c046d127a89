create or replace function ledger_data.names_to_index(p_record_nos bigint[])
returns table (record_no bigint, name text, type text, is_extracted boolean, identifiers jsonb, mentions bigint)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select min(e.record_no), e.name, e.type, bool_or(e.extractor_version is not null),
        coalesce(jsonb_agg(distinct e.identifiers) filter (where e.identifiers is not null), '[]'), count(*)
    from ledger_data.entities e where e.tenant_id = v_tenant and e.record_no = any(p_record_nos)
    group by e.entity_id, e.name, e.type, e.scopes;
end
$$;
call ledger_data.expose('ledger_data.names_to_index', '{ledger_worker}');
