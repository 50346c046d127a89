-- Starts an instance for the caller's tenant and scopes, or a stopped one again.
create or replace function ledger_data.start_flow(
    p_flow_id text, p_template text, p_version integer, p_definition json, p_parameters jsonb
) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_scopes text[] := ledger_data.scope_set(ledger.scopes());
    v_old ledger_data.flows;
    v_stranded text;
begin
    lock table ledger_data.flow_definitions in exclusive mode;
    select * into v_old from ledger_data.flows where flow_id = p_flow_id;
    if (v_old.tenant_id, v_old.scopes) <> (v_tenant, v_scopes) then
        raise sqlstate 'LG001' using message = format(
            'The instance %s is bound to tenant %s and the scopes %s. Choose another id.',
            p_flow_id, v_old.tenant_id, array_to_string(v_old.scopes, ', ')
        );
    elsif v_old.is_running and (v_old.template, v_old.version, v_old.parameters) <> (p_template, p_version, p_parameters) then
        raise sqlstate 'LG001' using message = format(
            'The instance %s is running with another template, version or parameters. Stop it first.', p_flow_id
        );
    end if;
    select min(queue) into v_stranded from ledger_data.jobs
    where tenant_id = v_tenant and flow_id = p_flow_id and ledger_data.is_processor(v_old.definition, queue)
        and not ledger_data.is_processor(p_definition, queue);
    if v_stranded is not null then
        raise sqlstate 'LG001' using message = format(
            'Messages of %s wait for %s, which this template lacks. Let the earlier version finish them, or discard them.',
            p_flow_id, v_stranded
        );
    end if;
    insert into ledger_data.flows
    values (v_tenant, p_flow_id, v_scopes, p_template, p_version, p_definition, p_parameters, true)
    on conflict (tenant_id, flow_id) do update set (template, version, definition, parameters, is_running)
        = (excluded.template, excluded.version, excluded.definition, excluded.parameters, true);
end
$$;
call ledger_data.expose('ledger_data.start_flow', '{ledger_reviewer}');
