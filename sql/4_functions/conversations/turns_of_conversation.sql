-- The messages of a conversation that these scopes may see, in no order. Ordered by `turn`, they come from an index.
create or replace function ledger_data.turns_of_conversation(p_tenant text, p_conversation text, p_scopes text[])
returns table (document_id text, turn jsonb, metadata jsonb)
language sql stable as $$
    select t.document_id, t.metadata -> 'turn_no' as turn, t.metadata from ledger_data.document_details t
    where t.tenant_id = p_tenant and ledger_data.conversation_of(t.document_id, t.metadata) = p_conversation
        and jsonb_typeof(t.metadata -> 'turn_no') = 'number' and t.scopes <@ p_scopes
        and not exists (
            select from ledger_data.document_details later
            where later.tenant_id = p_tenant and later.document_id = t.document_id and later.record_no > t.record_no
            offset 0
        )
$$;
