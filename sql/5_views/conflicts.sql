create or replace view ledger.conflicts with (security_invoker) as
select tenant_id, (rival).fact_id, subject_id, predicate, (winner).object_id, (winner).value, (winner).score,
    (winner).claim_ids, (rival).object_id as rival_object_id, (rival).value as rival_value,
    (rival).score as rival_score, (rival).claim_ids as rival_claim_ids,
    ledger_data.live_sources(winners_claims) as source_ids, ledger_data.live_sources(claims) as rival_source_ids,
    status as rival_status, (winner).unit, (rival).unit as rival_unit, (winner).belief, denial_claim_ids
from ledger_data.present() r,
    lateral (
        select v.subject_id, v.predicate, v.status, v.fact as rival, v.claims,
            first_value(case when v.status = 'current' then v.fact end) over fact as winner,
            first_value(case when v.status = 'current' then v.claims end) over fact as winners_claims,
            max((v.fact).claim_ids) filter (where v.status in ('upheld', 'overruled'))
                over (partition by v.subject_id, v.predicate, v.value_key) as denial_claim_ids
        from ledger_data.judged_values(r, null, p_all => true) v
        where v.status in ('current', 'conflict', 'denied', 'upheld', 'overruled')
        window fact as (partition by v.subject_id, v.predicate, v.fact_key order by v.status <> 'current')
    ) ranked
where status in ('conflict', 'denied');
comment on view ledger.conflicts is 'Values that are asserted now, but lose to another or to their own denial. One row for each loser.';
comment on column ledger.conflicts.object_id is
    'With value, unit, score, belief and claim_ids: the winner, as in ledger.facts. Null where no value wins.';
comment on column ledger.conflicts.source_ids is 'The sources of the winner''s live claims, each once.';
comment on column ledger.conflicts.rival_status is 'conflict: it loses to the winner. denied: it loses to its own denial.';
comment on column ledger.conflicts.denial_claim_ids is 'The live claims that deny the rival, or say that it has ended.';
grant select on ledger.conflicts to ledger_analyst, ledger_service, ledger_worker;
