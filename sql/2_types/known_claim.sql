-- A claim with its state, weight and predicate rules as one reading knows them.
-- The fields of fixed width that are never null come first, where the server finds them without a search.
do $$ begin
create type ledger_data.known_claim as (
    claim_no bigint,
    entry_no bigint,
    weight float8,
    strength float8,
    start_at timestamptz,
    last_seen timestamptz,
    min_score float8,
    accept_at float8,
    value_key uuid,
    reviewed boolean,
    stands boolean,  -- accepted or outdated
    is_single boolean,  -- cardinality one
    claim_id text,
    source_id text,
    scopes text[],
    subject_id text,  -- with object_id: merges resolved
    predicate text,  -- aliases resolved
    object_id text,
    value jsonb,
    valid_from timestamptz,
    valid_from_precision text,
    valid_to timestamptz,
    qualifiers jsonb,
    state text,
    stated_seen timestamptz,  -- as last_seen, but only from dates that a writer gave
    outdated_at timestamptz,
    ttl_days float8,
    half_life_days float8,
    document_id text,
    extractor_version text,
    grounding text
);
exception when duplicate_object then null; end $$;
