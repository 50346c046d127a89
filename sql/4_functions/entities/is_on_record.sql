-- False once an id is erased, which may happen while a worker has it in hand.
create or replace function ledger_data.is_on_record(p_tenant text, p_entity_id text) returns boolean
language plpgsql stable as $$
begin
    return exists (select from ledger_data.entities where tenant_id = p_tenant and entity_id = p_entity_id)
        or exists (select from ledger_data.merges where tenant_id = p_tenant and other_id = p_entity_id);
end
$$;
