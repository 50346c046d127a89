-- A time for which one claim keeps another from counting.
do $$ begin
create type ledger_data.ending as (
    span tstzrange,
    ended_by text,
    cause text,  -- news, own word, restated, called off, or dropped: by a publication, and not by a claim
    status text  -- what the stopped claim is meanwhile
);
exception when duplicate_object then null; end $$;
