-- The sets of scopes within which these names share a key with another entity's, each with those names. Narrower sets
-- come first. A name is paired with its own set, and with the first 16 sets that have the key.
create or replace function ledger_data.resolution_scopes(p_name_nos bigint[]) returns table (scopes text[], name_nos bigint[])
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    v_tenant text := ledger.tenant();
begin
    return query
    with own as materialized (
        select name_no, entity_id, scopes, unnest(case when is_extracted then name_key || identifier_keys else identifier_keys end) as key
        from ledger_data.entity_names where tenant_id = v_tenant and name_no = any(p_name_nos)
    ), shared as materialized (
        select wanted.key, sets.* from (select distinct key from own) wanted, lateral (
            select n.scopes, min(n.entity_id) as least_id, max(n.entity_id) as greatest_id,
                row_number() over (order by min(n.name_no)) as place
            from ledger_data.name_keys k,
                lateral (select * from ledger_data.entity_names where tenant_id = v_tenant and name_no = k.name_no offset 0) n
            where k.tenant_id = v_tenant and k.key = wanted.key
            group by n.scopes
        ) sets
    )
    select both_scopes, array_agg(distinct own.name_no)
    from own join shared using (key), ledger_data.scope_set(own.scopes || shared.scopes) both_scopes
    where (least_id, greatest_id) <> (own.entity_id, own.entity_id) and (place <= 16 or shared.scopes <@ own.scopes)
    group by 1 order by cardinality(both_scopes), 1;
end
$$;
call ledger_data.expose('ledger_data.resolution_scopes', '{ledger_worker}');
