-- The stored rows that are still right, and the rules' answer for the rest. The other stored views have the same form,
-- and docs/architecture.md says why each part of it is as it is.
create or replace view ledger.facts with (security_invoker) as
select tenant_id, fact_id, subject_id, predicate, object_id, value, valid_from, valid_to,
    case when fading is null then score else ledger_data.faded(fading, statement_timestamp(), false) end as score,
    support, claim_ids, qualifiers, last_seen, expires_at,
    case when fading is null then belief else ledger_data.faded(fading, statement_timestamp(), true) end as belief,
    is_contested, unit, value #>> '{}' as value_text, ledger_data.as_number(value) as value_number, subject_name, object_name
from (
    select true as is_stored, *, null::integer as padding from ledger_data.stored_facts
    union all
    select false, * from (
        select * from rows from (ledger_data.fresh_facts(), generate_series(1, ledger_data.backlog_size(false)))
        offset '0'::bigint
    ) fresh
) s
where case when is_stored then tenant_id = (select ledger.tenant()) else tenant_id is not null end and (
    not is_stored
    or (select row_security_active('ledger_data.stored_facts') and ledger_data.is_all_stored(statement_timestamp(), false, true))
    or scopes <@ (select ledger.scopes()) and not (select ledger_data.stale_numbers(false)) @> claim_no
        and (claim_no, scopes) not in (select claim_no, narrower from ledger_data.narrower_rows() where claim_no is not null)
);
comment on view ledger.facts is 'What is true now. One row for each fact.';
comment on column ledger.facts.value is 'Text, a number or a boolean, as JSON. Null where the fact has an object_id.';
comment on column ledger.facts.value_text is 'Any value, as plain text.';
comment on column ledger.facts.value_number is 'Null unless the value is a number.';
comment on column ledger.facts.subject_name is 'Like object_name: the latest name that you may see, or else the id.';
comment on column ledger.facts.valid_from is 'The earliest among its live claims; null for no lower bound.';
comment on column ledger.facts.valid_to is 'When its last live claim ends or is ended, excluded; null for no known end.';
comment on column ledger.facts.score is 'Support after decay.';
comment on column ledger.facts.support is '1 - the product over witnesses of (1 - best confidence x weight).';
comment on column ledger.facts.belief is 'Its score, less what its rivals and its denial take from it.';
comment on column ledger.facts.is_contested is 'It has a rival or a denial, or its claims differ on a qualifier.';
comment on column ledger.facts.claim_ids is 'Its live claims, latest start first.';
comment on column ledger.facts.expires_at is 'When the TTL of its last live claim runs out.';
grant select on ledger.facts to ledger_analyst, ledger_service, ledger_worker;
