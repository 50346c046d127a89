-- Dempster's rule, for a side with this evidence and its opponents, best first. Every mass is divided by the largest, since
-- e to the evidence of a few hundred sources is too large to hold.
create or replace function ledger_data.belief(p_evidence float8, p_against float8[]) returns float8
language plpgsql immutable as $$
declare
    v_most float8 := p_evidence;
    v_one float8;
    v_own float8;
    v_all float8;
    e float8;
begin
    foreach e in array p_against loop
        v_most := greatest(v_most, e);
    end loop;
    v_one := exp(greatest(-v_most, -200));
    v_own := exp(greatest(p_evidence - v_most, -200)) - v_one;
    v_all := v_one + v_own;
    foreach e in array p_against loop
        v_all := v_all + (exp(greatest(e - v_most, -200)) - v_one);
    end loop;
    return round(1e9 * v_own / v_all) / 1e9;
end
$$;
