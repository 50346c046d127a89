-- A claim as one of its runs. A claim whose document was published only once is its own run, and takes a null.
create or replace function ledger_data.as_run(k ledger_data.known_claim, p_run jsonb) returns ledger_data.known_claim
language sql stable as $$
    select case when p_run is null then k else jsonb_populate_record(k, p_run || '{"runs": null}') end
$$;
