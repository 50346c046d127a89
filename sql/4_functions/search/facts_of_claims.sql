-- For each of these claims, the current fact that it is about, if there is one, and whether the claim upholds it.
create or replace function ledger_data.facts_of_claims(r ledger_data.reading, p_claim_nos bigint[], p_is_served boolean)
returns table (claim_no bigint, is_live boolean, fact ledger_data.fact)
language plpgsql stable as $$
#variable_conflict use_column
declare
    v_found bigint;
    v_others bigint[];
    v_fellows bigint[];
    v_any ledger_data.reading := r;
begin
    if p_is_served then
        -- Most claims are the foremost of their fact, and so need not be read.
        return query select n.claim_no, true, n.fact from ledger_data.numbered_facts(r) n where n.claim_no = any(p_claim_nos);
        get diagnostics v_found = row_count;
        if v_found = cardinality(p_claim_nos) then
            return;
        end if;
        v_others := array(
            select unnest(p_claim_nos) except select n.claim_no from ledger_data.numbered_facts(r) n where n.claim_no = any(p_claim_nos)
        );
        if v_others <> '{}' then
            return query
            select k.claim_no, k.claim_id = any((n.fact).claim_ids), n.fact from ledger_data.known_claims(r, v_others) k, lateral (
                select * from ledger_data.numbered_facts(r) x
                where (x.fact).fact_id = ledger_data.fact_id(k.subject_id, k.predicate, case when not k.is_single then k.value_key end)
                offset 0
            ) n;
        end if;
    elsif p_claim_nos <> '{}' then
        v_fellows := ledger_data.fellow_claims(r, p_claim_nos);
        -- The claim that was indexed may be too light for the reading, while another of its fact counts.
        v_any.min_weight := 0;
        return query
        select unnest(claim_nos), unnest(claim_ids) = any((facts[1]).claim_ids), facts[1] from (
            select array_agg(claim_no) filter (where claim_no is not null) as claim_nos,
                array_agg(claim_id) filter (where claim_no is not null) as claim_ids,
                array_agg(fact) filter (where claim_no is null) as facts
            from (
                select ledger_data.fact_id(k.subject_id, k.predicate, case when not k.is_single then k.value_key end) as fact_id,
                    k.claim_no, k.claim_id, null::ledger_data.fact as fact
                from ledger_data.known_claims(v_any, p_claim_nos) k
                union all
                select c.fact_id, null, null, c::ledger_data.fact from ledger_data.current_facts(r, v_fellows) c
            ) both_kinds
            group by fact_id
        ) paired
        where facts is not null;
    end if;
end
$$;
