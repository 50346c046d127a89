-- How a passage matches a query, before the signals are weighed.
do $$ begin
create type ledger_data.passage_match as (
    chunk_no bigint,
    document_id text,
    span_start integer,
    weights jsonb,  -- each query term that it holds, with its part of the BM25 score
    similarity float8  -- null while it has no vector
);
exception when duplicate_object then null; end $$;
