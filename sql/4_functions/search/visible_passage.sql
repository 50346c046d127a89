-- A chunk, if a reading may be shown it: its revision is the current one, and its document stands and weighs enough.
create or replace function ledger_data.visible_passage(r ledger_data.reading, p_chunk_no bigint) returns setof ledger_data.chunks
language sql stable as $$
    select c.* from ledger_data.chunks c
    where c.tenant_id = r.tenant_id and c.chunk_no = p_chunk_no and c.scopes <@ r.scopes
        and c.revision_no + 0 = (  -- the sum keeps the planner on the primary key
            select p.revision_no from ledger_data.publications p
            cross join ledger_data.known_by(r.tenant_id, p.entry_no, r.known_at)
            where p.tenant_id = r.tenant_id and p.document_id = c.document_id and p.published_at <= r.valid_at
            order by p.published_at desc, p.record_no desc limit 1
        )
        and not exists (select from ledger_data.origin_withdrawal(r.tenant_id, c.document_id, null, r.known_at))
        and (r.min_weight = 0 or r.min_weight <= (select weight from ledger_data.document_weight(r, c.document_id)))
    offset 0
$$;
