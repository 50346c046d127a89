-- For each identifier of these names, and the normal form of each extracted one, the entities that share it within
-- these scopes.
create or replace function ledger_data.exact_matches(p_name_nos bigint[], p_scopes text[])
returns table (key bigint, entity_ids text[])
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select wanted, array_agg(distinct n.entity_id)
    from (
        select distinct unnest(case when is_extracted then name_key || identifier_keys else identifier_keys end)
        from ledger_data.entity_names where tenant_id = v_tenant and name_no = any(p_name_nos)
    ) own (wanted),
        lateral (
            select n.entity_id
            from (select name_no from ledger_data.name_keys k where k.tenant_id = v_tenant and k.key = wanted order by 1 offset 0) k,
                lateral (select * from ledger_data.entity_names where tenant_id = v_tenant and name_no = k.name_no offset 0) n
            where n.scopes <@ p_scopes
            order by k.name_no limit 200
        ) n
    group by 1 having count(distinct n.entity_id) > 1
    order by 1;
end
$$;
call ledger_data.expose('ledger_data.exact_matches', '{ledger_worker}');
