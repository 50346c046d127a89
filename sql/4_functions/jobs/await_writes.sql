-- Returns the last number given out, as soon as that is past p_seen or else after p_seconds. Every write draws one.
-- LISTEN would be state on a connection, and NOTIFY makes all committing writers queue for one lock.
create or replace function ledger_data.await_writes(p_seen bigint, p_seconds float8) returns bigint
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_until timestamptz := clock_timestamp() + p_seconds * interval '1 second';
    v_last bigint;
begin
    loop
        -- First, so that a long write, which draws numbers all the time, does not make the caller spin.
        perform pg_sleep(0.005);
        select last_value into v_last from ledger_data.numbers;
        exit when v_last <> p_seen or clock_timestamp() >= v_until;
    end loop;
    return v_last;
end
$$;
call ledger_data.expose('ledger_data.await_writes', '{ledger_worker}');
