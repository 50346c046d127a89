-- A claim at one world time.
do $$ begin
create type ledger_data.weighed_claim as (
    known ledger_data.known_claim,
    status text,  -- live, or the reason why not
    ends_at timestamptz,
    ended_by text,
    expires_at timestamptz,
    age_days float8,
    decay float8
);
exception when duplicate_object then null; end $$;
