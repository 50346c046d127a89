-- For each of these names, others worth comparing it with: with a model those beside it in that model's LSH forest, and
-- else those that share its rarest keys. Every lookup has a limit, so cost follows the number of names.
-- Each set of scopes is searched by itself: those within the name's own, and the tenant's first 16 that have names.
create or replace function ledger_data.near_names(p_name_nos bigint[], p_model text, p_least_similarity float8)
returns table (
    entity_id text, name text, scopes text[], other_id text, other_name text, other_scopes text[], similarity float8,
    is_extracted boolean, are_supplied boolean, types_differ boolean
)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    v_tenant text := ledger.tenant();
    c_block constant integer := 20;  -- a key that more names share says little
    c_best constant integer := 10;
    v_declared jsonb := coalesce((
        select definition -> 'entity_types' from ledger_data.vocabularies where tenant_id = v_tenant order by record_no desc limit 1
    ), '{}');
begin
    return query
    with sets as materialized (
        select scopes, set_key, row_number() over (order by first_no) as place
        from (
            select scopes, hash_array_extended(scopes, 0) as set_key, min(entry_no) as first_no
            from ledger_data.scope_sets where tenant_id = v_tenant group by scopes
        ) s
        where exists (
            select from ledger_data.entity_names n where n.tenant_id = v_tenant and hash_array_extended(n.scopes, 0) = s.set_key offset 0
        )
    )
    select a.entity_id, a.name, a.scopes, b.entity_id, b.name, b.scopes, near.similarity,
        a.is_extracted, not (a.is_extracted or b.is_extracted), (lower(a.type) <> lower(b.type)) is true
    from ledger_data.entity_names a
    cross join lateral (select set_key from sets where place <= 16 or scopes <@ a.scopes offset 0) searched
    cross join lateral (
        (
            select filed, null::float8
            from unnest(a.name_key || a.loose_keys) wanted, lateral (
                select array(
                    select name_no from ledger_data.name_keys
                    where tenant_id = v_tenant and key = wanted and set_key = searched.set_key
                    order by name_no limit c_block + 1
                ) as block offset 0
            ) k, unnest(block) filed
            where p_model is null and filed <> a.name_no and (cardinality(block) <= c_block or wanted = a.name_key)
            group by filed order by bool_or(wanted = a.name_key) desc, sum(1 / cardinality(block)::float8) desc, filed
            limit c_best
        )
        union all
        select w.name_no, w.similarity
        from (
            select * from ledger_data.name_vectors
            where tenant_id = v_tenant and model = p_model and name_no = a.name_no offset 0
        ) v, lateral (
            select name_no from ledger_data.names_in_tree(v_tenant, searched.set_key, 1, v.keys)
            union select name_no from ledger_data.names_in_tree(v_tenant, searched.set_key, 2, v.keys)
            union select name_no from ledger_data.names_in_tree(v_tenant, searched.set_key, 3, v.keys)
            union select name_no from ledger_data.names_in_tree(v_tenant, searched.set_key, 4, v.keys)
            union select name_no from ledger_data.names_in_tree(v_tenant, searched.set_key, 5, v.keys)
            union select name_no from ledger_data.names_in_tree(v_tenant, searched.set_key, 6, v.keys)
        ) beside, lateral (
            select name_no, nullif(ledger_data.similarity(v.embedding, embedding), 'NaN') as similarity
            from ledger_data.name_vectors where tenant_id = v_tenant and model = p_model and name_no = beside.name_no offset 0
        ) w
        where w.similarity >= p_least_similarity
    ) near (name_no, similarity)
    cross join lateral (select * from ledger_data.entity_names where tenant_id = v_tenant and name_no = near.name_no offset 0) b
    where a.tenant_id = v_tenant and a.name_no = any(p_name_nos) and b.entity_id <> a.entity_id
        and case when lower(a.type) <> lower(b.type) then
            -- A type that a model invented proves little. But what is said to relate to its namesake is another thing.
            p_model is null and a.loose_keys = b.loose_keys
            and (a.is_extracted and not v_declared ? a.type or b.is_extracted and not v_declared ? b.type)
            and not exists (
                select from ledger_data.claims c
                where c.tenant_id = v_tenant and c.scopes <@ (a.scopes || b.scopes)
                    and (c.subject_id = a.entity_id and c.object_id = b.entity_id
                        or c.subject_id = b.entity_id and c.object_id = a.entity_id)
                offset 0
            )
        else true end;
end
$$;
call ledger_data.expose('ledger_data.near_names', '{ledger_worker}');
