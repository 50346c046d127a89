-- Files the rows of names_to_index under their keys, and queues what is new. A repeated mention changes nothing.
-- p_count is how many entity records those rows came from.
create or replace function ledger_data.store_names(
    p_version integer, p_record_nos bigint[], p_count integer, p_rows json
) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_new bigint[];
    v_to_resolve bigint[];
    v_names ledger_data.entity_names[];
    v_keys ledger_data.name_keys[];
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    perform ledger_data.require_version(v_tenant, 'names', p_version);
    if (select count(*) from ledger_data.entities where tenant_id = v_tenant and record_no = any(p_record_nos))
        <> p_count
    then
        raise serialization_failure using message = 'Some of these names were erased meanwhile.';
    end if;
    with changed as materialized (
        select coalesce(old.name_no, g.record_no) as name_no, e.scopes, e.entity_id, e.name, e.type,
            g.is_extracted or old.is_extracted is true as is_extracted, g.name_key,
            case when old.name_no is null then g.identifier_keys
                else array(select distinct unnest(g.identifier_keys || old.identifier_keys)) end as identifier_keys,
            g.loose_keys, old.name_no is null as is_new,
            array_remove(old.name_key || old.identifier_keys || old.loose_keys, null) as filed_keys
        from json_to_recordset(p_rows) g (
            record_no bigint, is_extracted boolean, name_key bigint, identifier_keys bigint[], loose_keys bigint[]
        )
        cross join lateral (
            select * from ledger_data.entities where tenant_id = v_tenant and record_no = g.record_no offset 0
        ) e
        left join lateral (
            select * from ledger_data.entity_names n
            where n.tenant_id = v_tenant and n.entity_id = e.entity_id
                and (n.name, n.type, n.scopes) is not distinct from (e.name, e.type, e.scopes)
            limit 1
        ) old on true
        where (old.name_no is null or g.is_extracted > old.is_extracted or not g.identifier_keys <@ old.identifier_keys)
            -- A name such as "User" says nothing of who it is, so it is compared with no other.
            and (e.identifiers ? 'of_speaker') is not true
    )
    select array_agg((
            v_tenant, name_no, scopes, entity_id, name, type, is_extracted, name_key, identifier_keys, loose_keys
        )::ledger_data.entity_names),
        array(
            select (v_tenant, key, name_no, hash_array_extended(scopes, 0))::ledger_data.name_keys
            from changed, unnest(name_key || identifier_keys || loose_keys) key where key <> all(filed_keys) order by key
        ),
        array_agg(name_no order by name_no) filter (where is_new),
        array_agg(name_no order by name_no)
    into v_names, v_keys, v_new, v_to_resolve from changed;
    insert into ledger_data.entity_names select * from unnest(v_names)
    on conflict (tenant_id, name_no) do update set is_extracted = excluded.is_extracted, identifier_keys = excluded.identifier_keys;
    insert into ledger_data.name_keys select * from unnest(v_keys);

    perform ledger_data.enqueue(v_tenant, 'embed_names:' || model, v_new, p_size => 256)
    from ledger_data.models(v_tenant) model;
    perform ledger_data.enqueue(v_tenant, 'resolve', v_to_resolve, p_size => 256);
    perform ledger_data.revisit_entities(v_tenant, p_record_nos);
end
$$;
call ledger_data.expose('ledger_data.store_names', '{ledger_worker}');
