-- All the ids of a record's entity. An audience that does not see every merge takes them for several entities.
create or replace function ledger_data.entity_to_describe(p_record_no bigint) returns table (entity_ids text[], audiences jsonb)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    r ledger_data.reading := ledger_data.whole_reading(v_tenant);
begin
    return query
    select ledger_data.same_entities(r, array[e.entity_id]),
        (select coalesce(jsonb_agg(a.scopes), '[]') from ledger_data.audiences a where a.tenant_id = v_tenant)
        || jsonb_build_array(r.scopes)
    from ledger_data.entities e where e.tenant_id = v_tenant and e.record_no = p_record_no;
end
$$;
call ledger_data.expose('ledger_data.entity_to_describe', '{ledger_worker}');
