-- Accepts the claims whose FactVersion has enough support, and returns the others to candidate.
create function ledger_data.promote(p_record_nos bigint[]) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_fellows bigint[];
    v_verdicts jsonb;
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    r := ledger_data.whole_reading(v_tenant);
    v_fellows := ledger_data.fellow_claims(r, p_record_nos);
    v_verdicts := ledger_data.verdicts(r, v_fellows);
    perform ledger_data.record_decisions(ledger_data.open_entry(v_tenant, 'promote'), r, 'promote', array(
        select (
            c.claim_no, case when v.is_enough then 'accepted' else 'candidate' end,
            case when v.needs_review then 'the predicate needs review' else format(
                'support %s %s %s', v.support, case when v.is_enough then 'reaches' else 'is below' end, v.accept_at
            ) end,
            false
        )::ledger_data.proposal
        from (
            select *, support >= accept_at and not needs_review as is_enough from (
                -- Rulings are read afresh, since a fellow claim may not have been through validation yet.
                select ledger_data.support(array_agg(k.source_id), array_agg(k.strength)) as support,
                    min(k.accept_at) as accept_at, bool_or(g.needs_review) as needs_review,
                    array_agg(k.claim_no) filter (where g.ruling is null) as claim_nos,
                    array_agg(k.stands) filter (where g.ruling is null) as standing
                from ledger_data.rulings(r, v_fellows, v_verdicts) g, lateral (select (g.known).*) k
                where g.ruling is null or g.ruling = 'accepted'
                group by k.value_key, k.subject_id, k.predicate, k.valid_from, k.valid_to, k.scopes
                offset 0
            ) supported
        ) v, unnest(v.claim_nos, v.standing) c (claim_no, stands)
        where c.stands <> v.is_enough
        order by c.claim_no
    ));
    perform ledger_data.enqueue(v_tenant, 'project', array(select unnest(p_record_nos) order by 1));
end
$$;
