-- Gives the nodes these settings, once in each statement, since Citus forgets them at the end of a savepoint.
-- It passes on only SET LOCAL, and outside a transaction block only in a DO.
create or replace function ledger_data.tell_nodes(p_names text[]) returns void
language plpgsql as $$
declare
    v_earlier text := current_setting('citus.propagate_set_commands');
    v_name text;
    v_mark text;
begin
    if starts_with(current_setting('application_name'), 'citus_internal') then
        return;
    end if;
    foreach v_name in array p_names loop
        v_mark := concat_ws(' ', extract(epoch from statement_timestamp()), current_setting(v_name, true));
        continue when v_mark = current_setting('ledger.told.' || v_name, true);
        perform set_config('ledger.told.' || v_name, v_mark, true), set_config('citus.propagate_set_commands', 'local', true);
        execute format('do %L', format(
            'begin execute %L; end', format('set local %s = %L', v_name, coalesce(current_setting(v_name, true), ''))
        ));
        perform set_config('citus.propagate_set_commands', v_earlier, true);
        -- Only for its effect: from here on, even a lone SELECT runs in a transaction on its node, which SET LOCAL needs.
        perform create_intermediate_result('ledger_told', 'select 1');
    end loop;
end
$$;
