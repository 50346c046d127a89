-- Keeps two entities apart for the holders of a reading's scopes. False if they were so already.
create or replace function ledger_data.record_apart(
    e ledger_data.entry, r ledger_data.reading, p_entity_id text, p_other_id text, p_reason text
) returns boolean
language plpgsql as $$
begin
    if p_other_id in (select * from ledger_data.kept_from(r, array[p_entity_id])) then
        return false;
    end if;
    insert into ledger_data.merges
    values (e.*, r.scopes, default, default, 'keep apart', p_entity_id, p_other_id, p_reason, 'review');
    return true;
end
$$;
