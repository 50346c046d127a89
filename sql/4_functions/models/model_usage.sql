create or replace function ledger_data.model_usage()
returns table (model text, purpose text, calls bigint, prompt_tokens bigint, completion_tokens bigint)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select c.model, c.purpose, count(*), sum(c.prompt_tokens), sum(c.completion_tokens)
    from ledger_data.model_calls c where c.tenant_id = v_tenant group by 1, 2 order by 1, 2;
end
$$;
call ledger_data.expose('ledger_data.model_usage', '{ledger_worker}');
