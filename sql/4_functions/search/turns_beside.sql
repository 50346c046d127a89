-- The chunks of the messages just before and after those of these chunks.
create or replace function ledger_data.turns_beside(r ledger_data.reading, p_chunk_nos bigint[]) returns bigint[]
language plpgsql stable as $$
begin
    return array(
        select beside.chunk_no
        from ledger_data.chunks c, lateral (select * from ledger_data.message_of(r.tenant_id, c.document_id) offset 0) m,
            unnest(array[-1, 1]) step,
            lateral (
                select t.document_id from ledger_data.turns_of_conversation(r.tenant_id, m.conversation, r.scopes) t
                where t.turn = to_jsonb(m.turn::numeric + step) offset 0
            ) turn,
            lateral (select record_no from ledger_data.revisions where tenant_id = r.tenant_id and document_id = turn.document_id offset 0) v,
            lateral (select chunk_no from ledger_data.chunks where tenant_id = r.tenant_id and revision_no = v.record_no limit 8) beside
        where c.tenant_id = r.tenant_id and c.chunk_no = any(p_chunk_nos) and c.scopes <@ r.scopes
    );
end
$$;
