-- A claim as one unbroken run of publications held it, or the denial that its valid_to implies.
do $$ begin
create type ledger_data.run as (
    known ledger_data.known_claim,
    is_firm boolean,
    endings ledger_data.ending[]
);
exception when duplicate_object then null; end $$;
