-- One call at a time adds to a conversation, since each numbers its messages from the last.
create or replace function ledger_data.lock_conversation(p_conversation_id text) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    perform pg_advisory_xact_lock(hashtextextended(jsonb_build_array('conversation', v_tenant, p_conversation_id)::text, 0));
end
$$;
call ledger_data.expose('ledger_data.lock_conversation', '{ledger_service}');
