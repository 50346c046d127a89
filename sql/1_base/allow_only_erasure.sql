-- A record can be deleted only once an audit record names it.
create or replace function ledger_data.allow_only_erasure() returns trigger
language plpgsql as $$
begin
    if (select erased @> old.record_no from ledger_data.withdrawals
        where tenant_id = old.tenant_id and action = 'erase' order by entry_no desc limit 1) then
        return old;
    end if;
    raise insufficient_privilege using
        message = format('The ledger is append-only: DELETE on %s is refused.', tg_table_name),
        hint = 'Retract a record to withdraw it, or erase a document to destroy it.';
end
$$;
