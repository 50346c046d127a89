-- A claim with its state, weight and predicate rules as one reading knows them.
-- The fields of fixed width that are never null come first, where the server finds them without a search.
do $$ begin
create type ledger_data.known_claim as (
    claim_no bigint,
    entry_no bigint,
    weight float8,
    strength float8,
    observed_at timestamptz,
    min_score float8,
    accept_at float8,
    value_key uuid,
    observed_is_stated boolean,
    reviewed boolean,
    stands boolean,  -- accepted or outdated
    is_single boolean,  -- cardinality one
    is_denial boolean,
    stance text,  -- holds, began or denied; or implied, for the denial that the rules make of a valid_to
    claim_id text,
    source_id text,
    witness text,
    scopes text[],
    subject_id text,  -- with object_id: merges resolved
    predicate text,  -- aliases resolved
    object_id text,
    value jsonb,
    unit text,
    valid_from timestamptz,
    valid_from_precision text,
    valid_to timestamptz,
    qualifiers jsonb,
    state text,
    renewed_at timestamptz,
    stated_renewed_at timestamptz,
    outdated_at timestamptz,
    counts_from timestamptz,  -- set only in a run that does not reach back before its start
    runs jsonb,  -- for each run of publications, the fields above that it has of its own
    ttl_days float8,
    half_life_days float8,
    document_id text,
    extractor_version text,
    grounding text
);
exception when duplicate_object then null; end $$;
