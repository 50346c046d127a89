-- Is this a worker node of a Citus cluster? Numbers and ledger time come from the coordinator alone.
create or replace function ledger_data.is_on_node() returns boolean
language plpgsql stable as $$
begin
    if not ledger_data.is_distributed() then
        return false;
    end if;
    return not citus_is_coordinator();
end
$$;
