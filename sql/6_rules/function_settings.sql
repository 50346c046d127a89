-- Each way in from outside fixes its surroundings, and the functions that it calls inherit them.
do $$
declare
    f record;
begin
    for f in
        select p.oid::regprocedure as name, p.proname in ('tenant', 'scopes') as is_hot
        from pg_proc p
        where p.pronamespace in ('ledger'::regnamespace, 'ledger_data'::regnamespace)
            and (p.prosecdef or p.pronamespace = 'ledger'::regnamespace)
    loop
        execute format('alter function %s set search_path = pg_catalog, pg_temp', f.name);
        continue when f.is_hot;
        execute format(
            'alter function %s '
            -- Digests and JSON must not depend on the caller's session.
            'set timezone = ''UTC'' set extra_float_digits = 1 set bytea_output = hex '
            -- Every query here follows keys. Planned once and for no one tenant, it stays right as tables grow.
            'set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off '
            'set max_parallel_workers_per_gather = 0',
            f.name
        );
    end loop;
end
$$;
