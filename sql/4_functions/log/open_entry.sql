-- Where a lock orders the records, open the entry after taking it: "latest" goes by entry number.
create or replace function ledger_data.open_entry(p_tenant text, p_actor text, p_recorded_at timestamptz default null)
returns ledger_data.entry
language plpgsql as $$
declare
    v_entry_no bigint := nextval('ledger_data.numbers');
    v_now timestamptz := clock_timestamp();
begin
    insert into ledger_data.pending values (p_tenant, v_entry_no, v_now);
    return (p_tenant, v_entry_no, least(p_recorded_at, v_now), ledger_data.acting_role(), p_actor);
end
$$;
