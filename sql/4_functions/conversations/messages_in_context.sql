-- The messages among these documents, each with the ends of the turns just before it, oldest first. Those are the ones
-- that every reader of the message may see, and that are not withdrawn.
create or replace function ledger_data.messages_in_context(p_document_ids text[], p_turns integer, p_characters integer)
returns table (document_id text, conversation text, metadata jsonb, shared_time timestamptz, earlier jsonb)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_id text;
    v_last_time timestamptz;
    m record;
begin
    foreach v_id in array p_document_ids loop
        select * into m from ledger_data.message_of(v_tenant, v_id);
        continue when not found;
        with said as materialized (
            select t.document_id, t.turn, t.metadata, x.published_at, x.is_stated, x.utc_offset, x.length, x.revision_no
            from (
                select c.document_id, c.turn, c.metadata from ledger_data.turns_of_conversation(v_tenant, m.conversation, m.scopes) c
                where c.turn < m.turn and not exists (select from ledger_data.origin_withdrawal(v_tenant, c.document_id) offset 0)
                    -- One that was deleted from its file has an empty text.
                    and exists (select from ledger_data.latest_text(v_tenant, c.document_id) l where l.length > 0 offset 0)
                order by c.turn desc limit p_turns
            ) t, ledger_data.latest_text(v_tenant, t.document_id) x
        )
        select coalesce(jsonb_agg(jsonb_build_object(
                'document_id', s.document_id, 'metadata', s.metadata, 'is_cut', s.length > p_characters,
                'text', ledger_data.excerpt(v.body, v.marks, greatest(s.length - p_characters, 0), s.length),
                'published_at', case when s.is_stated then s.published_at end, 'utc_offset', s.utc_offset
            ) order by s.turn), '[]'), (array_agg(s.published_at order by s.turn desc))[1]
        into earlier, v_last_time
        from said s, lateral (
            select r.body, r.marks from ledger_data.revisions r where r.tenant_id = v_tenant and r.record_no = s.revision_no offset 0
        ) v;
        -- Its time, if the turn before has the same one.
        shared_time := (
            select v_last_time from ledger_data.publications p where p.tenant_id = v_tenant and p.document_id = v_id
            having bool_and(p.published_at = v_last_time)
        );
        document_id := v_id;
        conversation := m.conversation;
        metadata := m.metadata;
        return next;
    end loop;
end
$$;
call ledger_data.expose('ledger_data.messages_in_context', '{ledger_worker}');
