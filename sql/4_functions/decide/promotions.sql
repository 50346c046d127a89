-- What support makes of these claims, which must be whole values: each that should be accepted and is not, or is
-- accepted and should not be. Rulings are read afresh, since a claim may not have been through validation yet.
create or replace function ledger_data.promotions(r ledger_data.reading, p_claim_nos bigint[], p_verdicts jsonb)
returns ledger_data.proposal[]
language plpgsql stable as $$
begin
    return array(
        select (
            c.claim_no, case when v.is_enough then 'accepted' else 'candidate' end,
            case when pool.needs_review then 'the predicate needs review' else format(
                'support %s %s %s', c.support, case when v.is_enough then 'reaches' else 'is below' end, pool.accept_at
            ) end,
            false
        )::ledger_data.proposal
        from (
            select *, ledger_data.support(witnesses, strengths) as whole_support from (
                select min(k.accept_at) as accept_at, bool_or(g.needs_review) as needs_review,
                    array_agg(k.witness) as witnesses, array_agg(k.strength) as strengths,
                    array_agg(tstzrange(k.valid_from, k.valid_to)) as windows,
                    coalesce(max(k.valid_from) >= min(k.valid_to), false) as has_gaps,
                    array_agg(k.claim_no) as claim_nos, array_agg(case when g.ruling is null then k.stands end) as standing
                from ledger_data.known_claims(r, p_claim_nos) k, ledger_data.ruling(r, p_verdicts, k) g
                where g.ruling is null or g.ruling = 'accepted'
                group by k.value_key, k.subject_id, k.predicate, k.is_denial, k.scopes
                offset 0
            ) grouped
            offset 0
        ) pool,
            lateral (
                -- Most often all the windows overlap, and each claim has the support of them all.
                select claim_no, stands, coalesce(support, pool.whole_support) as support from (
                    select unnest(pool.claim_nos) as claim_no, unnest(pool.standing) as stands,
                        unnest(case when pool.has_gaps and pool.whole_support >= pool.accept_at then
                            ledger_data.pooled_support(pool.windows, pool.witnesses, pool.strengths, pool.accept_at)
                        end) as support
                ) paired
            ) c,
            lateral (select c.support >= pool.accept_at and not pool.needs_review as is_enough) v
        where c.stands <> v.is_enough
        order by c.claim_no
    );
end
$$;
