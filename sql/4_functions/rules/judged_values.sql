-- One row for each side of each fact: a value's assertions, or its denials. It has the side's status, its figures and
-- all its claims, but no names. A side with no live claim has the status of its foremost claim.
create or replace function ledger_data.judged_values(r ledger_data.reading, p_claim_nos bigint[])
returns table (
    subject_id text, predicate text, fact_key uuid, value_key uuid, is_denial boolean, status text, fact ledger_data.fact,
    claims ledger_data.weighed_claim[], rank ledger_data.side_rank, opponent ledger_data.side_rank
)
language sql stable as $$
    select f.subject_id, f.predicate, f.fact_key, k.value_key, k.is_denial, s.status,
        (
            r.tenant_id, ledger_data.fact_id(f.subject_id, f.predicate, f.fact_key),
            f.subject_id, f.predicate, k.object_id, k.value, nullif(s.valid_from, '-infinity'),
            nullif(s.valid_to, 'infinity'), s.score, s.support, s.claim_ids, s.qualifiers, s.last_seen,
            case when s.expires_at < '9999-12-31 00:00+00' then s.expires_at end, s.belief, s.is_contested, k.unit,
            k.value #>> '{}', ledger_data.as_number(k.value), null, null
        )::ledger_data.fact,
        s.claims, s.rank, s.opponent
    from (
        select k.subject_id, k.predicate, case when not k.is_single then k.value_key end as fact_key,
            array_agg(k::ledger_data.known_claim) as claims, count(*) = 1 and bool_and(k.runs -> 1 is null) as is_lone
        from ledger_data.known_claims(r, p_claim_nos) k
        group by 1, 2, 3
    ) f,
        lateral (
            select lone.known, s.*
            from (select ledger_data.as_run(f.claims[1], (f.claims[1]).runs -> 0) as known where f.is_lone offset 0) lone,
                ledger_data.lone_side(r, lone.known) s
            union all
            select (s.claims[1]).known, s.* from ledger_data.contest(ledger_data.judge_fact(r, f.claims)) s where not f.is_lone
        ) s,
        lateral (select (s.known).*) k
$$;
