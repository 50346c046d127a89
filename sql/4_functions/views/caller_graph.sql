-- The name of the graph for the caller's tenant and scopes, or an error that says why there is none to read.
create or replace function ledger_data.caller_graph() returns text
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger_data.scope_set(ledger.scopes());
    v_graph text;
begin
    select graph_name into v_graph from ledger_data.audiences where tenant_id = v_tenant and scopes = v_scopes;
    if ledger_data.graph_state(null) = 'no AGE' then
        raise sqlstate 'LG004' using
            message = 'Cypher needs Apache AGE, which this server lacks. See docs/deploying.md for one that has it.';
    elsif not exists (select from ledger_data.audiences where tenant_id = v_tenant) then
        raise sqlstate 'LG002' using
            message = format('Tenant %s has no graph yet. Load something, and run `ledger work`.', v_tenant);
    elsif not found then
        raise sqlstate 'LG002' using message = format(
            'Tenant %s has no audience for the scopes %s. Run `ledger work` if they are new, or declare one with '
            '`ledger add-audience`.', v_tenant, array_to_string(v_scopes, ', ')
        );
    end if;
    case ledger_data.graph_state(v_graph)
        when 'not built' then
            raise sqlstate 'LG002' using message = 'The graph is not built yet. Run `ledger work`.';
        when 'broken' then
            raise sqlstate 'LG004' using message = 'The graph is broken, as after a restore. `ledger work` makes it again.';
        else
            if ledger_data.graph_lags_withdrawal(v_tenant) then
                raise lock_not_available using
                    message = 'The graph has not caught up with a retraction. Try again once the workers have run.';
            end if;
            return v_graph;
    end case;
end
$$;
call ledger_data.expose('ledger_data.caller_graph', '{ledger_service, ledger_worker}');
