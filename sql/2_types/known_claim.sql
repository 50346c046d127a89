-- A claim with its state, weight and predicate rules as one reading knows them.
create type ledger_data.known_claim as (
    claim_no bigint,
    claim_id text,
    entry_no bigint,
    subject_id text,  -- with object_id: merges resolved
    predicate text,  -- aliases resolved
    object_id text,
    value jsonb,
    value_key uuid,
    scopes text[],
    source_id text,
    valid_from timestamptz,
    valid_from_precision text,
    valid_to timestamptz,
    qualifiers jsonb,
    state text,
    reviewed boolean,
    stands boolean,  -- accepted or outdated
    weight float8,
    strength float8,
    start_at timestamptz,
    last_seen timestamptz,
    stated_seen timestamptz,  -- as last_seen, but only from dates that a writer gave
    outdated_at timestamptz,
    ttl_days float8,
    is_single boolean,  -- cardinality one
    half_life_days float8,
    min_score float8,
    accept_at float8,
    document_id text,
    extractor_version text,
    grounding text
);
