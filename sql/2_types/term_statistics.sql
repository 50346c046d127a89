-- What BM25 knows of a query's terms within a reading's scopes. The arrays run from the rarest term.
do $$ begin
create type ledger_data.term_statistics as (
    terms text[],
    rarities float8[],  -- scaled so that a term of one item has about 1
    items bigint[],  -- that hold the term
    ceilings float8[],  -- the most that the term adds to any score
    mean_length float8
);
exception when duplicate_object then null; end $$;
