-- The documents that a search is narrowed to. A null stands for any.
do $$ begin
create type ledger_data.search_filter as (
    since timestamptz,
    until timestamptz,
    sources text[],
    documents text[],
    metadata jsonb
);
exception when duplicate_object then null; end $$;
