-- The revision of a document that is current for a reading. No row unless the document stands, weighs enough and
-- passes the filter.
create or replace function ledger_data.shown_revision(r ledger_data.reading, p_document_id text, f ledger_data.search_filter)
returns table (revision_no bigint, published_at timestamptz)
language sql stable as $$
    select latest.revision_no, latest.published_at from (
        select p.revision_no, p.published_at from ledger_data.publications p
        cross join ledger_data.known_by(r.tenant_id, p.entry_no, r.known_at)
        where p.tenant_id = r.tenant_id and p.document_id = p_document_id and p.published_at <= r.valid_at
        order by p.published_at desc, p.record_no desc limit 1
    ) latest
    where not exists (select from ledger_data.origin_withdrawal(r.tenant_id, p_document_id, null, r.known_at))
        and case when r.min_weight = 0 and f is null then true
            else ledger_data.passes(r, p_document_id, latest.revision_no, latest.published_at, f) end
    offset 0
$$;
