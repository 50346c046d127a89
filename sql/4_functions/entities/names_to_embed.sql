create or replace function ledger_data.names_to_embed(p_model text, p_name_nos bigint[]) returns table (name_no bigint, name text)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select n.name_no, left(n.name, 500) from ledger_data.entity_names n
    where n.tenant_id = v_tenant and n.name_no = any(p_name_nos) and not exists (
        select from ledger_data.name_vectors v
        where v.tenant_id = v_tenant and v.model = p_model and v.name_no = n.name_no offset 0
    );
end
$$;
call ledger_data.expose('ledger_data.names_to_embed', '{ledger_worker}');
