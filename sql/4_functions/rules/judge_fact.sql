-- The rules in order, for the claims of one fact. Steps that could change nothing are left out.
create or replace function ledger_data.judge_fact(r ledger_data.reading, p_claims ledger_data.known_claim[])
returns ledger_data.weighed_side[]
language plpgsql stable set plan_cache_mode = force_generic_plan set jit = off as $$
declare
    v_some_key uuid := (p_claims[1]).value_key;
    v_runs ledger_data.run[];
    v_has_contraries boolean;
    v_has_ends boolean;
    v_claims ledger_data.weighed_claim[];
begin
    select array_agg((ledger_data.as_run(k, run), null, null)::ledger_data.run),
        bool_or(k.is_denial or k.value_key <> v_some_key), bool_or(k.valid_to is not null)
    into v_runs, v_has_contraries, v_has_ends
    from unnest(p_claims) k left join jsonb_array_elements(k.runs) run on true;
    if v_has_contraries or v_has_ends then
        v_runs := ledger_data.stop_runs(ledger_data.take_back(v_runs));
    end if;
    v_claims := ledger_data.weigh_runs(v_runs, r.valid_at);
    if v_has_ends then
        v_claims := ledger_data.without_idle_denials(v_claims);
    end if;
    return ledger_data.sides_of(r, v_claims);
end
$$;
