-- Rules 1 and 2: the runs of one fact's claims, with what stops each. They are the same at any world time.
create or replace function ledger_data.runs_of(p_claims ledger_data.known_claim[]) returns ledger_data.run[]
language plpgsql stable as $$
declare
    v_some_key uuid := (p_claims[1]).value_key;
    v_runs ledger_data.run[];
    v_may_stop boolean;
begin
    select array_agg((ledger_data.as_run(k, run), null, null)::ledger_data.run),
        bool_or(k.is_denial or k.value_key <> v_some_key or k.valid_to is not null)
    into v_runs, v_may_stop
    from unnest(p_claims) k left join jsonb_array_elements(k.runs) run on true;
    return case when v_may_stop then ledger_data.stop_runs(ledger_data.take_back(v_runs)) else v_runs end;
end
$$;
