-- The first record that a reading may see and that gives an entity a type. Later ones do not change the answer.
create or replace function ledger_data.first_typed(r ledger_data.reading, p_entity_id text)
returns table (type text, document_id text)
language sql stable as $$
    select e.type, e.document_id from ledger_data.entities e
    where e.tenant_id = r.tenant_id and e.entity_id = p_entity_id and e.scopes <@ r.scopes and length(e.type) <= 60
    order by e.entry_no, e.record_no
    limit 1
$$;
