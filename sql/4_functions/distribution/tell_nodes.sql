-- Gives the nodes the caller's settings once in each statement, since Citus forgets them at the end of a savepoint.
-- It passes on only SET LOCAL, and outside a transaction block only in a DO.
create function ledger_data.tell_nodes() returns void
language plpgsql as $$
declare
    v_settings text := array[
        current_setting('ledger.tenant', true), current_setting('ledger.scopes', true), current_setting('lock_timeout'),
        extract(epoch from statement_timestamp())::text
    ];
    v_earlier text := current_setting('citus.propagate_set_commands');
begin
    if v_settings = current_setting('ledger.told', true) or starts_with(current_setting('application_name'), 'citus_internal')
    then
        return;
    end if;
    perform set_config('ledger.told', v_settings, true), set_config('citus.propagate_set_commands', 'local', true);
    do $do$
    declare
        v_name text;
    begin
        foreach v_name in array array['ledger.tenant', 'ledger.scopes', 'lock_timeout'] loop
            execute format('set local %s = %L', v_name, coalesce(current_setting(v_name, true), ''));
        end loop;
    end
    $do$;
    -- Only for its effect: from here on, even a lone SELECT runs in a transaction on its node, which they need.
    perform create_intermediate_result('ledger_told', 'select 1');
    perform set_config('citus.propagate_set_commands', v_earlier, true);
end
$$;
