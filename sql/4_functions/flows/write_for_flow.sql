-- Lets a worker write, which its role otherwise may not: only for an instance, and within that instance's scopes.
create or replace function ledger_data.write_for_flow(
    p_rows jsonb, p_actor text, p_recorded_at timestamptz, p_function text, p_route jsonb, p_hold_reverts boolean default false
) returns setof ledger_data.outcome
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    if not exists (
        select from ledger_data.flows
        where tenant_id = v_tenant and flow_id = p_route ->> 'flow_id' and scopes::text = ledger_data.scope_set(
            nullif(current_setting('ledger.scopes'), '*')::text[]
        )::text
    ) then
        raise insufficient_privilege using message = 'A worker writes only with the tenant and scopes of an instance.';
    end if;
    case p_function
        when 'add_documents' then
            return query select * from ledger_data.add_documents(p_rows, p_actor, p_recorded_at, p_hold_reverts, p_route);
        when 'add_entities' then
            return query select * from ledger_data.add_entities(p_rows, p_actor, p_recorded_at);
        when 'append_claims' then
            return query select * from ledger_data.append_claims(
                (select jsonb_agg(item || p_route) from jsonb_array_elements(p_rows) item), p_actor, p_recorded_at
            );
    end case;
end
$$;
call ledger_data.expose('ledger_data.write_for_flow', '{ledger_worker}');
