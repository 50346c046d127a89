-- Makes a function a way in from outside, for exactly these roles. It then fixes its surroundings, and the functions
-- that it calls inherit them. `create or replace` strips those settings, so a function's own file calls this.
create or replace procedure ledger_data.expose(p_function regproc, p_roles text[])
language plpgsql as $$
declare
    v_function regprocedure := p_function;
begin
    execute format(
        'alter function %s '
        -- Digests and JSON must not depend on the caller's session.
        'set timezone = ''UTC'' set extra_float_digits = 1 set bytea_output = hex '
        -- Every query here follows keys. Planned once and for no one tenant, it stays right as tables grow.
        'set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off '
        'set max_parallel_workers_per_gather = 0',
        v_function
    );
    execute format(
        'revoke execute on function %s from public, ledger_analyst, ledger_service, ledger_reviewer, ledger_worker',
        v_function
    );
    if p_roles <> '{}' then
        execute format('grant execute on function %s to %s', v_function, array_to_string(p_roles, ', '));
    end if;
end
$$;
