-- Registers or replaces a template or, with a null query, removes it. Returns whether there was one before.
create or replace function ledger_data.set_template(
    p_name text, p_description text, p_query text, p_parameters jsonb, p_columns text[]
) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_was_there boolean;
begin
    delete from ledger_data.templates where tenant_id = v_tenant and name = p_name;
    v_was_there := found;
    insert into ledger_data.templates
    select v_tenant, p_name, p_description, p_query, p_parameters, p_columns where p_query is not null;
    return v_was_there;
end
$$;
call ledger_data.expose('ledger_data.set_template', '{ledger_reviewer}');
