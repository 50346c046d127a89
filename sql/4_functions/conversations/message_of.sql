-- A message's place and speaker. No row for any other document.
create or replace function ledger_data.message_of(p_tenant text, p_document_id text)
returns table (conversation text, turn jsonb, scopes text[], metadata jsonb)
language sql stable as $$
    select ledger_data.conversation_of(latest.document_id, latest.metadata) as conversation,
        latest.metadata -> 'turn_no' as turn, latest.scopes, latest.metadata
    from (
        select t.document_id, t.scopes, t.metadata from ledger_data.document_details t
        where t.tenant_id = p_tenant and t.document_id = p_document_id
        order by t.record_no desc limit 1
    ) latest
    where jsonb_typeof(latest.metadata -> 'turn_no') = 'number' and latest.metadata ->> 'conversation_id' is not null
        and latest.metadata ->> 'speaker' is not null
$$;
