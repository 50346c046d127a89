-- The tenants for which a worker that started at p_since should add its model.
create or replace function ledger_data.tenants_without(p_model text, p_since timestamptz) returns setof text
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
    return query
    select tenant_id from ledger_data.audiences
    union select tenant_id from ledger_data.search_totals
    except select tenant_id from ledger_data.embedders where model = p_model
    except select tenant_id from ledger_data.retired_embedders where model = p_model and retired_at > p_since;
end
$$;
call ledger_data.expose('ledger_data.tenants_without', '{ledger_worker}');
