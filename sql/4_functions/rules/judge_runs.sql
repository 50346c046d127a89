-- Rules 3 and 4: the sides that one fact's runs make at the reading's world time.
create or replace function ledger_data.judge_runs(r ledger_data.reading, p_runs ledger_data.run[])
returns ledger_data.weighed_side[]
language plpgsql stable as $$
declare
    v_claims ledger_data.weighed_claim[] := ledger_data.weigh_runs(p_runs, r.valid_at);
begin
    if exists (select from unnest(p_runs) u where (u.known).stance = 'implied') then
        v_claims := ledger_data.without_idle_denials(v_claims);
    end if;
    return ledger_data.sides_of(r, v_claims);
end
$$;
