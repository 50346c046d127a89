-- As stored_turns, for messages with ids of their own. One that is gone has no place either.
create or replace function ledger_data.messages_by_id(p_document_ids text[])
returns table (document_id text, turn_no integer, has_own_id boolean, revision text, published_at timestamptz)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
begin
    return query
    select id, m.turn::integer, true, x.revision, x.published_at
    from unnest(p_document_ids) id, ledger_data.message_of(v_tenant, id) m, ledger_data.latest_text(v_tenant, id) x
    where m.scopes <@ v_scopes;
    return query
    select id, null::integer, true, null::text, null::timestamptz
    from unnest(p_document_ids) id, ledger_data.withdrawal(v_tenant, 'document', id) w
    where w.scopes <@ v_scopes
        and not exists (select from ledger_data.documents d where d.tenant_id = v_tenant and d.document_id = id offset 0);
end
$$;
call ledger_data.expose('ledger_data.messages_by_id', '{ledger_service}');
