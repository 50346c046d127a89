-- The dates before a time that writers gave to a revision.
-- A claim of an undated text was observed when that was recorded, which is no date that a writer gave. If the text was
-- dated earlier afterwards, a load can give such a claim again only by appending it before that date arrives.
create or replace function ledger_data.dates_before(r ledger_data.reading, p_revision_no bigint, p_time timestamptz)
returns table (published_at timestamptz)
language sql stable as $$
    select p.published_at from ledger_data.publications p
    where p.tenant_id = r.tenant_id and p.revision_no = p_revision_no and p.is_stated and p.published_at < p_time
        and p.scopes <@ r.scopes
$$;
