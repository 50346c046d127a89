-- Gives the claims of these claims' facts their rulings, and frees those whose ruling has been lifted.
create function ledger_data.apply_rulings(e ledger_data.entry, p_decided_by text, p_claim_nos bigint[])
returns bigint[]
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.whole_reading(e.tenant_id);
    v_fellows bigint[] := ledger_data.fellow_claims(r, p_claim_nos);
begin
    return ledger_data.record_decisions(e, r, p_decided_by, array(
        select (
            (known).claim_no, coalesce(ruling, 'candidate'),
            coalesce(reason, case (known).state when 'retracted' then 'reinstated' else 'fits the vocabulary' end),
            reviewed
        )::ledger_data.proposal
        from ledger_data.rulings(r, v_fellows)
        where case
            when ruling is null then (known).state in ('rejected', 'retracted') or (known).reviewed
            when ruling = 'accepted' then not ((known).stands and (known).reviewed)
            else true
        end
        order by (known).claim_no
    ));
end
$$;
