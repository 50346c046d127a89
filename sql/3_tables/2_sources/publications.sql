create table if not exists ledger_data.publications (
    like ledger_data.record including all excluding comments,
    document_id text not null,
    revision_no bigint not null,
    published_at timestamptz not null,
    is_stated boolean not null,  -- false where published_at is only the time of recording
    -- Only for a table of facts: the claims that its rows make, however they are spelt. It is long, so pass no whole row.
    claim_ids text[],
    utc_offset integer,  -- of the writer's clock, in seconds, if published_at was given with one that is not 0
    previous_is_stored boolean  -- every claim had been stored that the publication recorded before this one lists
);
create index if not exists publications_by_document
    on ledger_data.publications (tenant_id, document_id, published_at, record_no);
create index if not exists publications_by_revision
    on ledger_data.publications (tenant_id, revision_no, published_at, record_no);
create index if not exists publications_with_dates
    on ledger_data.publications (tenant_id, document_id, published_at, record_no) where is_stated;
-- No date is that early. The condition keeps other queries from taking this index for its tenant alone.
create index if not exists publications_by_date on ledger_data.publications (tenant_id, published_at) where published_at > '-infinity';
call ledger_data.guard_records('ledger_data.publications');
