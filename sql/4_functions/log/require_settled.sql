-- Returns once no record can be given a ledger time at or before p_known_at, or refuses. It leaves nothing written.
create or replace function ledger_data.require_settled(p_known_at timestamptz) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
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
    if current_setting('transaction_read_only')::boolean
        or current_setting('transaction_isolation') <> 'read committed' then
        raise sqlstate 'LG003' using message = format(
            'known_at %s is after the latest record (%s), and only a read-write, read-committed transaction can '
            'settle that. Use ledger.settled_at() or an earlier time.',
            p_known_at, coalesce(ledger.settled_at()::text, 'there is none')
        );
    end if;
    if ledger_data.is_on_node() then
        raise sqlstate 'LG003' using message = format(
            'known_at %s is not settled yet, and Citus cannot settle it in a query that also reads a view. '
            'Use ledger.settled_at() or an earlier time.', p_known_at
        );
    end if;
    while clock_timestamp() <= p_known_at loop
        perform pg_sleep_until(p_known_at);
    end loop;
    -- Wait out a seal that is under way; any later one reads a later clock. Rolling back frees the lock at once.
    begin
        perform ledger_data.take_lock(ledger.tenant(), 'seal');
        raise sqlstate 'LG000';
    exception when sqlstate 'LG000' then
        return;
    end;
end
$$;
call ledger_data.expose('ledger_data.require_settled', '{ledger_analyst, ledger_service, ledger_worker}');
