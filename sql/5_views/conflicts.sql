create or replace view ledger.conflicts with (security_invoker) as
select tenant_id, (rival).fact_id, subject_id, predicate, (winner).object_id, (winner).value, (winner).score,
    (winner).claim_ids, (rival).object_id as rival_object_id, (rival).value as rival_value,
    (rival).score as rival_score, (rival).claim_ids as rival_claim_ids,
    ledger_data.live_sources(winners_claims) as source_ids, ledger_data.live_sources(claims) as rival_source_ids
from ledger_data.present() r,
    lateral (
        select v.subject_id, v.predicate, v.status, v.fact as rival, v.claims,
            first_value(v.fact) over fact as winner, first_value(v.claims) over fact as winners_claims
        from ledger_data.judged_values(r, null, p_all => true) v
        window fact as (partition by v.subject_id, v.predicate, v.fact_key order by v.status <> 'current')
    ) ranked
where status = 'conflict';

comment on view ledger.conflicts is
    'Values that hold now but lose to another, where a predicate has one value at a time. One row for each loser.';
comment on column ledger.conflicts.object_id is 'With value, score and claim_ids: the winner, as in ledger.facts.';
comment on column ledger.conflicts.source_ids is 'The sources of the winner''s live claims, each once.';
grant select on ledger.conflicts to ledger_analyst, ledger_service, ledger_worker;
