-- The tenants whose keywords or names were filed by older code. p_versions maps each part to today's version.
create or replace function ledger_data.outdated_parts(p_versions jsonb) returns table (tenant_id text, part text)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
    return query
    select v.tenant_id, v.part from ledger_data.part_versions v where v.version < (p_versions ->> v.part)::integer;
end
$$;
call ledger_data.expose('ledger_data.outdated_parts', '{ledger_worker}');
