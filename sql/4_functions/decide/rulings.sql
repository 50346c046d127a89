-- The state that is forced on each claim, whatever its support: by a withdrawal, else by a reviewer, else by the
-- vocabulary. `ruling` is null where support decides. The claims must be whole facts (see fellow_claims).
create function ledger_data.rulings(r ledger_data.reading, p_claim_nos bigint[])
returns table (known ledger_data.known_claim, ruling text, reason text, reviewed boolean, needs_review boolean)
language sql stable as $$
    select known,
        case when withdrawn is not null then 'retracted' when verdict is not null then verdict
            when misfit is not null then 'rejected' end,
        coalesce(withdrawn, review_reason, misfit),
        withdrawn is null and verdict is not null,
        needs_review
    from (
        select known, withdrawn, misfit, needs_review,
            -- A claim with no review of its own takes the latest on its statement, if it came after the first.
            case when own_verdict is not null then own_verdict
                when (known).entry_no > min(first_review) over statement then first_value(own_verdict) over statement
            end as verdict,
            case when own_verdict is not null then own_reason
                when (known).entry_no > min(first_review) over statement
                    then 'as reviewed on ' || first_value((known).claim_id) over statement
            end as review_reason
        from (
            select k as known, c.document_id, w.reason as withdrawn, m.reason as misfit, m.needs_review,
                v.verdict as own_verdict, v.reason as own_reason, v.record_no as review_no, v.first_review
            from ledger_data.known_claims(r, p_claim_nos) k
            cross join lateral (
                select document_id, extractor_version from ledger_data.claims
                where tenant_id = r.tenant_id and record_no = k.claim_no offset 0
            ) c
            cross join ledger_data.misfit(r, k) m
            left join lateral (
                select case w.kind when 'claim' then '' else format('%s %s: ', w.kind, w.target) end || w.reason as reason
                from (values
                    ('claim', k.claim_id), ('document', c.document_id), ('source', k.source_id),
                    ('extractor', c.extractor_version)
                ) t (kind, target), ledger_data.withdrawal(r.tenant_id, t.kind, t.target) w
                where exists (select from ledger_data.withdrawals where tenant_id = r.tenant_id)
                limit 1
            ) w on true
            left join lateral (
                select verdict, reason, record_no, min(entry_no) over () as first_review from ledger_data.reviews
                where tenant_id = r.tenant_id and claim_no = k.claim_no
                    and exists (select from ledger_data.reviews where tenant_id = r.tenant_id)
                order by entry_no desc, record_no desc
                limit 1
            ) v on true
        ) found
        window statement as (
            partition by (known).value_key, (known).subject_id, (known).predicate, (known).valid_from,
                (known).valid_to, (known).scopes, document_id
            order by review_no desc nulls last
            rows between unbounded preceding and unbounded following
        )
    ) reviewed
$$;
