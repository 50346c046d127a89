-- For each key, how many names with exactly these scopes are filed under it, up to p_most.
create or replace function ledger_data.count_names(p_keys bigint[], p_scopes text[], p_most integer)
returns table (key bigint, count bigint)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_set_key bigint := hash_array_extended(ledger_data.scope_set(p_scopes), 0);
begin
    return query
    select wanted, (select count(*) from (
        select from ledger_data.name_keys k where k.tenant_id = v_tenant and k.key = wanted and k.set_key = v_set_key
        order by k.name_no limit p_most
    ) filed)
    from unnest(p_keys) wanted;
end
$$;
call ledger_data.expose('ledger_data.count_names', '{ledger_worker}');
