-- Gives the rows of names_to_refile their new keys, and has them resolved again.
create or replace function ledger_data.refile_names(p_version integer, p_rows json) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_names ledger_data.entity_names[];
    v_name_nos bigint[];
begin
    perform ledger_data.require_version(v_tenant, 'names', p_version);
    select array_agg((
            v_tenant, name_no, scopes, entity_id, name, type, is_extracted, g.name_key, g.identifier_keys, g.loose_keys
        )::ledger_data.entity_names),
        array_agg(name_no)
    into v_names, v_name_nos
    from json_to_recordset(p_rows) g (record_no bigint, name_key bigint, identifier_keys bigint[], loose_keys bigint[]),
        lateral (select * from ledger_data.entity_names where tenant_id = v_tenant and name_no = g.record_no offset 0) n;
    perform ledger_data.unfile_names(v_tenant, v_name_nos);
    insert into ledger_data.entity_names select * from unnest(v_names)
    on conflict (tenant_id, name_no) do update
    set name_key = excluded.name_key, identifier_keys = excluded.identifier_keys, loose_keys = excluded.loose_keys;
    insert into ledger_data.name_keys
    select distinct v_tenant, key, name_no, hash_array_extended(scopes, 0)
    from unnest(v_names), unnest(name_key || identifier_keys || loose_keys) key;
    perform ledger_data.enqueue(v_tenant, 'resolve', v_name_nos, p_size => 256);
end
$$;
call ledger_data.expose('ledger_data.refile_names', '{ledger_worker}');
