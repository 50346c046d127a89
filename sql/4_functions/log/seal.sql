-- Gives all committed, pending entries one ledger time, and their records the next positions in the log.
-- Never call it in a transaction that has opened an entry: is_being_sealed could not see that one.
create or replace function ledger_data.seal() returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_entry_nos bigint[];
    v_first bigint;
    v_position bigint;
    v_known_at timestamptz;
begin
    -- On a replica or a worker node, what is pending is the primary's or the coordinator's to seal.
    -- The two tests stay apart: beside the query, Citus would ask the first of the node.
    if pg_is_in_recovery() or ledger_data.is_on_node() then
        return;
    elsif not exists (select from ledger_data.pending where tenant_id = v_tenant) then
        return;
    end if;
    perform ledger_data.take_lock(v_tenant, 'seal');
    with taken as (delete from ledger_data.pending where tenant_id = v_tenant returning entry_no)
    select array_agg(entry_no), min(entry_no) into v_entry_nos, v_first from taken;

    select position, known_at into v_position, v_known_at
    from ledger_data.log where tenant_id = v_tenant order by position desc limit 1;
    -- Read after the entries are taken, so it follows their commits; and never backwards, whatever the clock does.
    v_known_at := greatest(clock_timestamp(), v_known_at + interval '1 microsecond');

    with logged as (
        insert into ledger_data.log
        with sealed as materialized (
            select record_no, entry_no, kind, ledger_data.record_digest(body) as digest
            from ledger_data.records(v_tenant)
            where record_no > v_first and entry_no <@ (select ledger_data.number_set(v_entry_nos))
                and (select ledger_data.has_digest_settings())
        )
        select v_tenant, coalesce(v_position, 0) + row_number() over (order by record_no), v_known_at, sealed.* from sealed
        returning entry_no
    )
    select array_agg(distinct entry_no) into v_entry_nos from logged;
    insert into ledger_data.seals select v_tenant, unnest(v_entry_nos), v_known_at;
end
$$;
call ledger_data.expose('ledger_data.seal', '{ledger_service, ledger_worker}');
