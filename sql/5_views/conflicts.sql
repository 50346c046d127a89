create or replace view ledger.conflicts with (security_invoker) as
select tenant_id, fact_id, subject_id, predicate, object_id, value,
    case when fading is null then score when fading = '{}' then ((select ledger_data.faded_crowds()) -> fact_id -> 'score')::float8
        else ledger_data.faded(fading, statement_timestamp(), false) end as score,
    claim_ids, rival_object_id, rival_value,
    case when rival_fading is null then rival_score else ledger_data.faded(rival_fading, statement_timestamp(), false) end as rival_score,
    rival_claim_ids, source_ids, rival_source_ids, rival_status, unit, rival_unit,
    case when fading is null then belief when fading = '{}' then ((select ledger_data.faded_crowds()) -> fact_id -> 'belief')::float8
        else ledger_data.faded(fading, statement_timestamp(), true) end as belief,
    denial_claim_ids, value #>> '{}' as value_text, ledger_data.as_number(value) as value_number, subject_name, object_name,
    rival_value #>> '{}' as rival_value_text, ledger_data.as_number(rival_value) as rival_value_number, rival_object_name
from (
    select true as is_stored, *, null::integer as padding from ledger_data.stored_conflicts
    union all
    select false, * from (
        select * from rows from (ledger_data.fresh_conflicts(), generate_series(1, ledger_data.backlog_size(false)))
        offset '0'::bigint
    ) fresh
) s
where case when is_stored then tenant_id = (select ledger.tenant()) else tenant_id is not null end and rival_status <> 'overruled' and (
    not is_stored
    or (select row_security_active('ledger_data.stored_conflicts') and ledger_data.is_all_stored(statement_timestamp(), false, true))
    or scopes <@ (select ledger.scopes()) and not (select ledger_data.stale_numbers(false)) @> claim_no
        and (claim_no, scopes) not in (select claim_no, narrower from ledger_data.narrower_rows() where claim_no is not null)
);
comment on view ledger.conflicts is 'Values that are asserted now, but lose to another or to their own denial. One row for each loser.';
comment on column ledger.conflicts.object_id is
    'With value, unit, score, belief and claim_ids: the winner, as in ledger.facts. Null where no value wins.';
comment on column ledger.conflicts.source_ids is 'The sources of the winner''s live claims, each once.';
comment on column ledger.conflicts.rival_status is 'conflict: it loses to the winner. denied: it loses to its own denial.';
comment on column ledger.conflicts.denial_claim_ids is 'The live claims that deny the rival, or say that it has ended.';
grant select on ledger.conflicts to ledger_analyst, ledger_service, ledger_worker;
