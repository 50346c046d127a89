-- Unlike support, this does not level off: forty sources have more of it than fourteen.
create or replace function ledger_data.evidence(p_witnesses text[], p_strengths float8[]) returns float8
language plpgsql immutable strict as $$
begin
    return (
        select round(1e9 * sum(-ln(1 - least(best, 0.999999)) order by best)) / 1e9
        from (select max(strength) as best from unnest(p_witnesses, p_strengths) c (witness, strength) group by witness) w
    );
end
$$;
