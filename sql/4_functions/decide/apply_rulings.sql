-- Gives these claims their rulings, and frees those whose ruling has been lifted. Returns those that changed.
create or replace function ledger_data.apply_rulings(e ledger_data.entry, p_decided_by text, p_claim_nos bigint[])
returns bigint[]
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.whole_reading(e.tenant_id);
    v_verdicts jsonb := '{}';
    v_proposals ledger_data.proposal[];
begin
    if exists (select from ledger_data.reviews where tenant_id = e.tenant_id) then
        v_verdicts := ledger_data.verdicts(r, ledger_data.fellow_claims(r, p_claim_nos, p_same_value => true));
    elsif not exists (select from ledger_data.withdrawals where tenant_id = e.tenant_id) then
        -- Only the vocabulary and the checks of quotes are left to rule, and most new claims concern neither.
        p_claim_nos := array(
            select c.record_no from ledger_data.claims c left join ledger_data.predicate_rules(r, c.predicate) p on true
            where c.tenant_id = e.tenant_id and c.record_no = any(p_claim_nos) and (
                c.grounding is not null or p.predicate is null and not r.is_open
                or p.subject_types is not null or p.object_types is not null
                or not ledger_data.is_of_type(c.value, p.value_type)
                or exists (
                    select from ledger_data.decisions
                    where tenant_id = e.tenant_id and claim_no = c.record_no and state = 'rejected' offset 0
                )
            )
        );
    end if;
    if p_claim_nos = '{}' then
        return '{}';
    end if;
    select array(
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
            -- Accepting an outdated claim may approve the sentence that its quote is in now.
            when ruling = 'accepted' then not (k.state = 'accepted' and k.reviewed)
            else true
        end
        order by k.claim_no
    ) into v_proposals;
    return ledger_data.record_decisions(e, r, p_decided_by, v_proposals);
end
$$;
