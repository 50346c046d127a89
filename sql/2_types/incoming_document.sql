do $$ begin
create type ledger_data.incoming_document as (
    line integer,
    document_id text,
    source_id text,
    kind text,
    policy_scope text[],
    text text,
    revision text,
    title text,
    uri text,
    metadata jsonb,
    published_at timestamptz,
    page_starts integer[],
    claim_ids text[],
    utc_offset integer,
    read_from text,
    renamed_from text
);
exception when duplicate_object then null; end $$;
