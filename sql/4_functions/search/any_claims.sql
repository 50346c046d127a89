-- Claims of p_limit current facts, or of all there are. They fill a list that too little matches.
create or replace function ledger_data.any_claims(r ledger_data.reading, p_spellings text[], p_limit integer, p_is_served boolean)
returns bigint[]
language plpgsql stable as $$
declare
    v_net bigint := p_limit;
    v_claim_nos bigint[];
begin
    if p_is_served and p_spellings is null then
        return array(select n.claim_no from ledger_data.numbered_facts(r) n order by n.claim_no limit p_limit);
    elsif p_is_served then
        return array(
            select n.claim_no from (select x.claim_no from ledger_data.numbered_facts(r) x where (x.fact).predicate = any(p_spellings) offset 0) n
            order by 1 limit p_limit
        );
    end if;
    loop
        v_claim_nos := array(
            select record_no from ledger_data.claims
            where tenant_id = r.tenant_id and scopes <@ r.scopes and (p_spellings is null or predicate = any(p_spellings))
            order by record_no limit v_net
        );
        exit when cardinality(v_claim_nos) < v_net
            or p_limit <= (select count(distinct (fact).fact_id) from ledger_data.facts_of_claims(r, v_claim_nos, false));
        v_net := v_net * 8;
    end loop;
    return v_claim_nos;
end
$$;
