-- The date of a document that stands and passes the filter, but came out only after the reading's valid_at. It has no
-- passage to show, though its claims may tell of that time. Null for any other document.
create or replace function ledger_data.published_later(r ledger_data.reading, p_document_id text, f ledger_data.search_filter)
returns timestamptz
language plpgsql stable as $$
begin
    if exists (select from ledger_data.shown_revision(r, p_document_id, null)) then
        return null;
    end if;
    r.valid_at := 'infinity';
    return (select published_at from ledger_data.shown_revision(r, p_document_id, f));
end
$$;
