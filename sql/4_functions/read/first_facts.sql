-- The visible claims of the facts of the oldest of these claims: whole facts, with about p_most_claims claims in all.
-- It passes over a fact that does not fit, unless that is the first. So hidden claims take up no room.
create or replace function ledger_data.first_facts(r ledger_data.reading, p_claim_nos bigint[], p_most_claims integer)
returns bigint[]
language plpgsql stable as $$
declare
    v_taken bigint[] := '{}';
    v_seen bigint[] := '{}';
    v_fact bigint[];
    v_claim_no bigint;
begin
    foreach v_claim_no in array array(select n from unnest(p_claim_nos) n order by 1 limit p_most_claims) loop
        continue when v_claim_no = any(v_seen);
        v_fact := ledger_data.fellow_claims(r, array[v_claim_no]);
        if cardinality(v_fact) > 1 then
            v_fact := array(
                select record_no from ledger_data.claims where tenant_id = r.tenant_id and record_no = any(v_fact) and scopes <@ r.scopes
            );
            v_seen := v_seen || v_fact;
        end if;
        if v_taken = '{}' or cardinality(v_taken) + cardinality(v_fact) <= p_most_claims then
            v_taken := v_taken || v_fact;
        end if;
        exit when cardinality(v_taken) >= p_most_claims;
    end loop;
    return v_taken;
end
$$;
