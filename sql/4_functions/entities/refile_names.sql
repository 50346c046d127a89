-- Gives the rows of names_to_refile their new keys, and has them resolved again. Their vectors' keys are filed as they were.
create or replace function ledger_data.refile_names(p_version integer, p_rows json) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_names ledger_data.entity_names[];
    v_old_keys ledger_data.name_keys[];
    v_vector_keys ledger_data.name_keys[];
begin
    perform ledger_data.require_version(v_tenant, 'names', p_version);
    with changed as materialized (
        select n.*, g.name_key as new_key, g.identifier_keys as new_identifiers, g.loose_keys as new_loose
        from json_to_recordset(p_rows) g (record_no bigint, name_key bigint, identifier_keys bigint[], loose_keys bigint[]),
            lateral (select * from ledger_data.entity_names where tenant_id = v_tenant and name_no = g.record_no offset 0) n
    )
    select array_agg((
            v_tenant, name_no, scopes, entity_id, name, type, is_extracted, new_key, new_identifiers, new_loose
        )::ledger_data.entity_names),
        array(
            select (v_tenant, key, name_no, ledger_data.scopes_key(scopes))::ledger_data.name_keys
            from changed, unnest(name_key || identifier_keys || loose_keys) key
        )
    into v_names, v_old_keys from changed;
    select array(
        select (v_tenant, key, n.name_no, ledger_data.scopes_key(n.scopes))::ledger_data.name_keys
        from unnest(v_names) n, ledger_data.embedders m, lateral (
            select keys from ledger_data.name_vectors where tenant_id = v_tenant and model = m.model and name_no = n.name_no offset 0
        ) v, unnest(v.keys) key
        where m.tenant_id = v_tenant
    ) into v_vector_keys;
    delete from ledger_data.name_keys
    where tenant_id = v_tenant and ctid = any(array(
        select (select ctid from ledger_data.name_keys where tenant_id = v_tenant and key = gone.key and name_no = gone.name_no)
        from unnest(v_old_keys || v_vector_keys) gone
    ));
    insert into ledger_data.entity_names select * from unnest(v_names)
    on conflict (tenant_id, name_no) do update
    set name_key = excluded.name_key, identifier_keys = excluded.identifier_keys, loose_keys = excluded.loose_keys;
    insert into ledger_data.name_keys
    select distinct v_tenant, key, name_no, ledger_data.scopes_key(scopes)
    from unnest(v_names), unnest(name_key || identifier_keys || loose_keys) key
    union
    select * from unnest(v_vector_keys);
    perform ledger_data.enqueue(v_tenant, 'resolve', array(select name_no from unnest(v_names)), p_size => 256);
end
$$;
call ledger_data.expose('ledger_data.refile_names', '{ledger_worker}');
