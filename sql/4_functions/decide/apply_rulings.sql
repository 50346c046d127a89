-- Gives these claims their rulings, and frees those whose ruling has been lifted. Returns those that changed.
create function ledger_data.apply_rulings(e ledger_data.entry, p_decided_by text, p_claim_nos bigint[])
returns bigint[]
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.whole_reading(e.tenant_id);
    v_verdicts jsonb := '{}';
begin
    if exists (select from ledger_data.reviews where tenant_id = e.tenant_id) then
        v_verdicts := ledger_data.verdicts(r, ledger_data.fellow_claims(r, p_claim_nos));
    end if;
    return ledger_data.record_decisions(e, r, p_decided_by, array(
        select (
            (known).claim_no, coalesce(ruling, 'candidate'),
            coalesce(reason, case
                when (known).state = 'retracted' then 'reinstated'
                when (known).reviewed then 'the review was of another statement'
                else 'fits the vocabulary'
            end),
            reviewed
        )::ledger_data.proposal
        from ledger_data.rulings(r, coalesce(p_claim_nos, '{}'), v_verdicts)
        where case
            when reason is null then (known).state in ('rejected', 'retracted') or (known).reviewed
            when ruling = 'accepted' then not ((known).stands and (known).reviewed)
            else true
        end
        order by (known).claim_no
    ));
end
$$;
