-- The state that is forced on a claim, whatever its support, or null where support decides. The first of these
-- wins: a withdrawal, a quote that was not found, a reviewer (p_verdicts, from `verdicts`), the vocabulary, and for
-- an extracted claim the check of its quote. A candidate with no reason is waiting for that check.
create or replace function ledger_data.ruling(r ledger_data.reading, p_verdicts jsonb, k ledger_data.known_claim)
returns table (ruling text, reason text, reviewed boolean, needs_review boolean)
language sql stable as $$
    select
        case
            when withdrawn is not null then 'retracted'
            when k.grounding = 'not found' then 'rejected'
            when verdict is not null then verdict ->> 0
            when misfit is not null then 'rejected'
            when k.grounding = 'found' and (checked).is_supported is not true then 'candidate'
        end,
        coalesce(
            withdrawn,
            case when k.grounding = 'not found' then (
                select format('the quote %s is not in the chunk', to_json(offered_quote)) from ledger_data.claims
                where tenant_id = r.tenant_id and record_no = k.claim_no
            ) end,
            verdict ->> 1,
            misfit,
            case when not (checked).is_supported then 'the quote does not support it, says ' || (checked).checker end
        ),
        withdrawn is null and k.grounding is distinct from 'not found' and verdict is not null,
        needs_review
    from (
        select m.reason as misfit, m.needs_review, p_verdicts -> k.claim_no::text as verdict,
            case when exists (select from ledger_data.withdrawals where tenant_id = r.tenant_id) then (
                select case w.kind when 'claim' then '' else format('%s %s: ', w.kind, w.target) end || w.reason
                from (
                    select kind, target, reason from ledger_data.withdrawal(r.tenant_id, 'claim', k.claim_id)
                    union all
                    select kind, target, reason
                    from ledger_data.origin_withdrawal(r.tenant_id, k.document_id, k.extractor_version, null, k.scopes)
                ) w
                limit 1
            ) end as withdrawn,
            case when k.grounding = 'found' then (
                select row(s.*)::ledger_data.support_checks from ledger_data.support_checks s
                where tenant_id = r.tenant_id and claim_no = k.claim_no
            ) end as checked
        from ledger_data.misfit(r, k.subject_id, k.predicate, k.object_id, k.value, k.scopes) m
        offset 0
    ) found
$$;
