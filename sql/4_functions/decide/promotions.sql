-- What support makes of these claims, which must be whole values: each that should be accepted and is not, or is
-- accepted and should not be. Rulings are read afresh, since a claim may not have been through validation yet.
create or replace function ledger_data.promotions(r ledger_data.reading, p_claim_nos bigint[], p_verdicts jsonb)
returns ledger_data.proposal[]
language plpgsql stable as $$
begin
    return array(
        select (
            c.claim_no, case when v.is_enough then 'accepted' else 'candidate' end,
            case when v.needs_review then 'the predicate needs review' else format(
                'support %s %s %s', v.support, case when v.is_enough then 'reaches' else 'is below' end, v.accept_at
            ) end,
            false
        )::ledger_data.proposal
        from (
            select *, support >= accept_at and not needs_review as is_enough from (
                select ledger_data.support(array_agg(k.source_id), array_agg(k.strength)) as support,
                    min(k.accept_at) as accept_at, bool_or(g.needs_review) as needs_review,
                    array_agg(k.claim_no) filter (where g.ruling is null) as claim_nos,
                    array_agg(k.stands) filter (where g.ruling is null) as standing
                from ledger_data.known_claims(r, p_claim_nos) k, ledger_data.ruling(r, p_verdicts, k) g
                where g.ruling is null or g.ruling = 'accepted'
                group by k.value_key, k.subject_id, k.predicate, k.valid_from, k.valid_to, k.scopes
                offset 0
            ) supported
        ) v, lateral (select unnest(v.claim_nos) as claim_no, unnest(v.standing) as stands) c
        where c.stands <> v.is_enough
        order by c.claim_no
    );
end
$$;
