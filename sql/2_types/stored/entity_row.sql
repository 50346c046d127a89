-- What a row of ledger.entities is made from, whether it is stored or fresh.
do $$ begin
create type ledger_data.entity_row as (
    tenant_id text,
    scopes text[],
    entity_id text,
    merged_into text,
    name text,
    type text,
    description text,
    identifiers jsonb
);
exception when duplicate_object then null; end $$;
