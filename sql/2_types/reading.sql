-- The point of view of a read.
do $$ begin
create type ledger_data.reading as (
    tenant_id text,
    scopes text[],
    valid_at timestamptz,
    known_at timestamptz,  -- null reads all that has committed, sealed or not
    min_weight float8,
    vocabulary_no bigint,
    vocabulary_version text,
    is_open boolean,
    merges_no bigint,  -- the last known merge or unmerge; null while nothing was ever merged
    is_per_claim boolean,  -- each claim is read with only the merges that its own scopes show
    replayed_ids jsonb  -- for the ids of some clusters, the id that stands for each: see `replaying` and `impact`
);
exception when duplicate_object then null; end $$;
