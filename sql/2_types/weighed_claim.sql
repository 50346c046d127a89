-- A claim at one world time.
do $$ begin
create type ledger_data.weighed_claim as (
    known ledger_data.known_claim,
    status text,  -- live, or the reason why not
    start_at timestamptz,
    last_seen timestamptz,
    ends_at timestamptz,
    ending ledger_data.ending,  -- what stops it now or, if nothing does, next
    expires_at timestamptz,
    age_days float8,
    decay float8,
    -- These two are about all times and all its runs. They are null for a fact's only claim, if it has one run.
    terms tstzmultirange,  -- when it counts, from its start on
    endings ledger_data.ending[]
);
exception when duplicate_object then null; end $$;
