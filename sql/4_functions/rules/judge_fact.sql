-- The rules in order, for the claims of one fact. Steps that could change nothing are left out.
create or replace function ledger_data.judge_fact(r ledger_data.reading, p_claims ledger_data.known_claim[])
returns ledger_data.weighed_side[]
language plpgsql stable set plan_cache_mode = force_generic_plan set jit = off as $$
begin
    return ledger_data.judge_runs(r, ledger_data.runs_of(p_claims));
end
$$;
