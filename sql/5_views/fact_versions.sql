create or replace view ledger.fact_versions with (security_invoker) as
select tenant_id, version_id, fact_id, subject_id, predicate, object_id, value, valid_from, valid_to, ended_at, policy_scope,
    status, confidence, ttl_days, start_at, last_seen, known_at, claim_ids, unit, is_denial,
    value #>> '{}' as value_text, ledger_data.as_number(value) as value_number, subject_name, object_name
from (
    select true as is_stored, *, null::integer as padding from ledger_data.stored_versions
    union all
    select false, * from (
        select * from rows from (ledger_data.fresh_versions(), generate_series(1, ledger_data.backlog_size(true)))
        offset '0'::bigint
    ) fresh
) s
where case when is_stored then tenant_id = (select ledger.tenant()) else tenant_id is not null end and (
    not is_stored
    or (select row_security_active('ledger_data.stored_versions') and ledger_data.is_all_stored(statement_timestamp(), true, true))
    or scopes <@ (select ledger.scopes()) and not (select ledger_data.stale_numbers(true)) @> claim_no
        and (claim_no, scopes) not in (select claim_no, narrower from ledger_data.narrower_rows() where claim_no is not null)
);
comment on view ledger.fact_versions is 'One value of a fact over one stated window, for one set of scopes. Its denials are a version of their own.';
comment on column ledger.fact_versions.valid_to is 'As stated by its claims.';
comment on column ledger.fact_versions.ended_at is 'valid_to, or when another claim ended it.';
comment on column ledger.fact_versions.status is
    'Now: current, conflict, denied, faded, unsupported, future, ended, overtaken, restated, cancelled, expired, outdated, candidate, rejected or retracted. A live denial is upheld or overruled.';
comment on column ledger.fact_versions.confidence is 'The support of claim_ids.';
comment on column ledger.fact_versions.start_at is 'valid_from, or else when it was observed.';
comment on column ledger.fact_versions.known_at is 'The ledger time of its first claim.';
comment on column ledger.fact_versions.claim_ids is 'Its accepted and outdated claims or, with none, the others.';
grant select on ledger.fact_versions to ledger_analyst, ledger_service, ledger_worker;
