-- Returns once the caller sees every record that will ever have a ledger time at or before p_known_at, or refuses.
-- It neither writes nor locks, so it serves a read-only transaction.
create or replace function ledger_data.require_settled(p_known_at timestamptz) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_has_one_snapshot boolean := current_setting('transaction_isolation') in ('repeatable read', 'serializable');
begin
    if p_known_at is null or ledger.tenant() is null or p_known_at <= ledger.settled_at() then
        return;
    end if;
    -- A caller's clock may run a little ahead of ours.
    if p_known_at > clock_timestamp() + interval '1 second' then
        raise sqlstate 'LG003' using message = format(
            'known_at %s is in the future, so its answer could still change. Leave it out to read the present.',
            p_known_at
        );
    end if;
    if pg_is_in_recovery() then
        raise sqlstate 'LG003' using message = format(
            'known_at %s is after the latest record (%s), and a replica cannot tell what is still to reach it. '
            'Use ledger.settled_at() or an earlier time.',
            p_known_at, coalesce(ledger.settled_at()::text, 'there is none')
        );
    end if;
    if ledger_data.is_on_node() then
        raise sqlstate 'LG003' using message = format(
            'known_at %s is not settled yet, and Citus cannot settle it in a query that also reads a view. '
            'Use ledger.settled_at() or an earlier time.', p_known_at
        );
    end if;
    if v_has_one_snapshot and p_known_at > now() then
        raise sqlstate 'LG003' using message = format(
            'known_at %s is after the start of this transaction, which sees nothing that has committed since. '
            'Use now() or an earlier time.', p_known_at
        );
    end if;
    while clock_timestamp() <= p_known_at loop
        perform pg_sleep_until(p_known_at);
    end loop;
    -- A seal that takes its entries after this test reads a later clock.
    while ledger_data.is_being_sealed(ledger.tenant(), p_known_at) loop
        if v_has_one_snapshot then
            raise sqlstate 'LG003' using message = format(
                'known_at %s is not settled: a write was getting its ledger time as this transaction began. '
                'Run the transaction again, or use ledger.settled_at().', p_known_at
            );
        end if;
        perform pg_sleep(0.005);
    end loop;
end
$$;
call ledger_data.expose('ledger_data.require_settled', '{ledger_analyst, ledger_service, ledger_worker}');
