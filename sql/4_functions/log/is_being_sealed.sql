-- May a seal that this snapshot does not see give a ledger time at or before p_known_at? The snapshot must be later than that.
-- Such a seal took only entries that had committed by then, so the snapshot shows them as pending. It deleted them before it
-- read the clock, and a row's xmax names its deleter whatever the snapshot.
create or replace function ledger_data.is_being_sealed(p_tenant text, p_known_at timestamptz) returns boolean
language plpgsql as $$
begin
    return exists (
        select from (
            -- xmax is the low 32 bits of a transaction's number. The whole is the nearest such number to the snapshot's.
            select near + (xmax::text::bigint - near)::bit(32)::integer as deleter
            from ledger_data.pending, (select pg_snapshot_xmax(pg_current_snapshot())::text::bigint) snapshot (near)
            where tenant_id = p_tenant and xmax::text <> '0' and (opened_at <= p_known_at or opened_at is null)
            offset 0
        ) taken
        where pg_xact_status(deleter::text::xid8) <> 'aborted'
    );
end
$$;
