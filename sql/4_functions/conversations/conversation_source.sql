-- The source of a conversation's first and last messages within the caller's scopes, or null if they differ in it.
create or replace function ledger_data.conversation_source(p_conversation_id text) returns text
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
    v_conversation text := ledger_data.conversation_of(p_conversation_id, jsonb_build_object('conversation_id', p_conversation_id));
    v_first text;
    v_last text;
begin
    select t.document_id into v_first from ledger_data.turns_of_conversation(v_tenant, v_conversation, v_scopes) t
    order by t.turn limit 1;
    select t.document_id into v_last from ledger_data.turns_of_conversation(v_tenant, v_conversation, v_scopes) t
    order by t.turn desc limit 1;
    return (
        select min(d.source_id) from ledger_data.documents d
        where d.tenant_id = v_tenant and d.document_id in (v_first, v_last)
        having count(distinct d.source_id) = 1
    );
end
$$;
call ledger_data.expose('ledger_data.conversation_source', '{ledger_service}');
