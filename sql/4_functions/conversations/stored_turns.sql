-- The first or last messages that add_messages stored of a conversation, in order. With a null p_count, all of them.
-- One that was erased, or moved out of the caller's scopes, has only its place.
create or replace function ledger_data.stored_turns(p_conversation_id text, p_count integer, p_from_end boolean)
returns table (document_id text, turn_no integer, has_own_id boolean, revision text, published_at timestamptz)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
    v_conversation text := ledger_data.conversation_of(p_conversation_id, jsonb_build_object('conversation_id', p_conversation_id));
begin
    return query
    with near as materialized (
        (select t.document_id, t.turn from ledger_data.turns_of_conversation(v_tenant, v_conversation, v_scopes) t
            where p_from_end order by t.turn desc limit p_count)
        union all
        (select t.document_id, t.turn from ledger_data.turns_of_conversation(v_tenant, v_conversation, v_scopes) t
            where not p_from_end order by t.turn limit p_count)
    ), turns as materialized (
        select n.document_id, n.turn::integer as turn_no, starts_with(n.document_id, p_conversation_id || '#id-') as has_own_id,
            x.revision, x.published_at
        from near n, ledger_data.latest_text(v_tenant, n.document_id) x
        union
        select w.target, substring(w.target, '([0-9]+)-[0-9a-f]{8}$')::integer, false, null, null
        from ledger_data.withdrawals w
        where w.tenant_id = v_tenant and substring(w.target, '^(.*)#turn-[0-9]{1,9}-[0-9a-f]{8}$') = p_conversation_id
            and w.kind = 'document' and w.scopes <@ v_scopes and not exists (
                select from ledger_data.documents d
                where d.tenant_id = v_tenant and d.document_id = w.target and d.scopes <@ v_scopes offset 0
            )
    )
    select * from (select * from turns order by case when p_from_end then -turn_no else turn_no end limit p_count) wanted
    order by turn_no, document_id;
end
$$;
call ledger_data.expose('ledger_data.stored_turns', '{ledger_service}');
