-- The state that is forced on each claim, whatever its support, or null where support decides. The first of these
-- wins: a withdrawal, a quote that was not found, a reviewer (p_verdicts, from `verdicts`), the vocabulary, and for
-- an extracted claim the check of its quote. A candidate with no reason is waiting for that check.
create function ledger_data.rulings(r ledger_data.reading, p_claim_nos bigint[], p_verdicts jsonb)
returns table (known ledger_data.known_claim, ruling text, reason text, reviewed boolean, needs_review boolean)
language sql stable as $$
    select k, ruled.state, ruled.reason, coalesce(ruled.reviewed, false), m.needs_review
    from ledger_data.known_claims(r, p_claim_nos) k
    cross join ledger_data.misfit(r, k.subject_id, k.predicate, k.object_id, k.scopes) m
    left join lateral (
        select 'retracted' as state,
            case w.kind when 'claim' then '' else format('%s %s: ', w.kind, w.target) end || w.reason as reason,
            false as reviewed
        from (values
            ('claim', k.claim_id), ('document', k.document_id), ('source', k.source_id), ('extractor', k.extractor_version)
        ) t (kind, target), ledger_data.withdrawal(r.tenant_id, t.kind, t.target) w
        where exists (select from ledger_data.withdrawals where tenant_id = r.tenant_id)
        union all
        select 'rejected', format('the quote %s is not in the chunk', to_json(offered_quote)), false
        from ledger_data.claims where k.grounding = 'not found' and tenant_id = r.tenant_id and record_no = k.claim_no
        union all
        select p_verdicts -> k.claim_no::text ->> 0, p_verdicts -> k.claim_no::text ->> 1, true
        where p_verdicts ? k.claim_no::text
        union all
        select 'rejected', m.reason, false where m.reason is not null
        union all
        select 'candidate', 'the quote does not support it, says ' || s.checker, false
        from (select) one
        left join ledger_data.support_checks s on s.tenant_id = r.tenant_id and s.claim_no = k.claim_no
        where k.grounding = 'found' and s.is_supported is not true
        limit 1
    ) ruled on true
$$;
