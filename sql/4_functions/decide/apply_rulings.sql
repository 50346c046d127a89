-- Gives these claims their rulings, and frees those whose ruling has been lifted. The other claims of their facts
-- are included only on request: a decision names its actor, who must not appear on claims that they did not touch.
create function ledger_data.apply_rulings(
    e ledger_data.entry, p_decided_by text, p_claim_nos bigint[], p_whole_facts boolean default false
) returns bigint[]
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.whole_reading(e.tenant_id);
    v_fellows bigint[] := ledger_data.fellow_claims(r, p_claim_nos);
    v_chosen int8multirange := case when not p_whole_facts then ledger_data.number_set(p_claim_nos) end;
begin
    return ledger_data.record_decisions(e, r, p_decided_by, array(
        select (
            (known).claim_no, coalesce(ruling, 'candidate'),
            coalesce(reason, case (known).state when 'retracted' then 'reinstated' else 'fits the vocabulary' end),
            reviewed
        )::ledger_data.proposal
        from ledger_data.rulings(r, v_fellows)
        where (p_whole_facts or v_chosen @> (known).claim_no) and case
            when ruling is null then (known).state in ('rejected', 'retracted') or (known).reviewed
            when ruling = 'accepted' then not ((known).stands and (known).reviewed)
            else true
        end
        order by (known).claim_no
    ));
end
$$;
