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
            k.claim_no, coalesce(ruling, 'candidate'),
            coalesce(reason, case
                when k.state = 'retracted' then 'reinstated'
                when k.reviewed then 'the review was of another statement'
                else 'fits the vocabulary'
            end),
            g.reviewed
        )::ledger_data.proposal
        from ledger_data.known_claims(r, p_claim_nos) k, ledger_data.ruling(r, v_verdicts, k) g
        where case
            when reason is null then k.state in ('rejected', 'retracted') or k.reviewed
            when ruling = 'accepted' then not (k.stands and k.reviewed)
            else true
        end
        order by k.claim_no
    ));
end
$$;
