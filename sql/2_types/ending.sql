do $$ begin
create type ledger_data.ending as (
    ended_at timestamptz,
    ended_by text,
    by_rival boolean
);
exception when duplicate_object then null; end $$;
