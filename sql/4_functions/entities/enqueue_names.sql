-- Tells the `names` worker of entity records, or of merges, withdrawals, publications or a vocabulary.
create or replace function ledger_data.enqueue_names(p_tenant text, p_record_nos bigint[]) returns void
language plpgsql as $$
begin
    if exists (select from ledger_data.entities where tenant_id = p_tenant) then
        perform ledger_data.enqueue(p_tenant, 'names', p_record_nos);
    end if;
end
$$;
