-- What a row of ledger.documents is made from, whether it is stored or fresh.
do $$ begin
create type ledger_data.document_row as (
    tenant_id text,
    scopes text[],
    document_no bigint,
    document_id text,
    source_id text,
    kind text,
    is_retracted boolean,
    published_at timestamptz,
    recorded_at timestamptz,
    title text,
    uri text,
    current_revision text,
    metadata jsonb
);
exception when duplicate_object then null; end $$;
